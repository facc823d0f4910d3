// Text that floats over points of the 3D view.

import { byId, create, cssColour } from "./page.js";

/** @import { Camera } from "./camera.js" */
/** @typedef {{text: string, point: number[], colour: string, isStrong: boolean}} Label */

const LABEL_GAP = 6;

/**
 * Where labels collide, the earlier keeps its place; a later one moves up if it is strong, and is left out if not.
 * @type {(labels: Label[], camera: Camera) => void}
 */
export function showLabels(labels, camera) {
  const visible = labels.flatMap(({ text, point, colour, isStrong }) => {
    const anchor = camera.project(point);
    const span = create("span", text, isStrong ? "strong" : "");
    span.style.color = cssColour(colour);
    return anchor ? [{ span, anchor, isStrong }] : [];
  });
  byId("labels").replaceChildren(...visible.map(({ span }) => span));
  // All are measured before any is moved, so that the browser lays the page out once.
  const places = visible.map(({ span: { offsetWidth: width, offsetHeight: height }, anchor: [x, y] }) =>
    new DOMRect(x - width / 2, y - height - LABEL_GAP, width, height));
  visible.forEach(({ span, isStrong }, index) => {
    const place = places[index];
    const rival = places.slice(0, index).find((other, earlier) => !visible[earlier].span.hidden && overlap(other, place));
    if (rival && isStrong) place.y = rival.y - place.height - LABEL_GAP;
    span.hidden = Boolean(rival) && !isStrong;
    Object.assign(span.style, { left: `${place.x}px`, top: `${place.y}px` });
  });
}

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
