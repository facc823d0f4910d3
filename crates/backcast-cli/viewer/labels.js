// Text that floats over points of the 3D view.

import { clamp } from "./math.js";
import { byId, create, cssColour } from "./page.js";

/** @import { Camera } from "./camera.js" */
/** @import { Vec } from "./math.js" */
/** @typedef {{text: string, point: Vec, colour: string, isStrong: boolean}} Label */

/** In pixels: between a label and its point, and around anything that must stay clear. */
const [LABEL_GAP, CLEARANCE] = [6, 8];
/** In pixels: how far a strong label may move from above its point, nearest first. Up counts as nearer than down. */
const MOVES = Array.from({ length: 25 * 41 }, (_, index) => [16 * ((index % 25) - 12), 8 * (Math.floor(index / 25) - 20)])
  .sort(([a, b], [c, d]) => Math.hypot(a, b > 0 ? 2 * b : b) - Math.hypot(c, d > 0 ? 2 * d : d));

/**
 * No label covers an earlier one. A strong one moves aside, and any other is left out.
 * @param {Label[]} labels
 * @param {Vec[][]} clear Groups of points that no label should cover. Where there is no room, only the first counts.
 * @param {Camera} camera
 */
export function showLabels(labels, clear, camera) {
  const visible = labels.flatMap(({ text, point, colour, isStrong }) => {
    const anchor = camera.project(point);
    const span = create("span", text, isStrong ? "strong" : "");
    span.style.color = cssColour(colour);
    return anchor ? [{ span, anchor, isStrong }] : [];
  });
  byId("labels").replaceChildren(...visible.map(({ span }) => span));
  // All are measured before any is moved, so that the browser lays the page out once.
  const sizes = visible.map(({ span }) => [span.offsetWidth, span.offsetHeight]);
  const { clientWidth, clientHeight } = camera.canvas;
  const kept = clear.map((points) => rectAround(points, camera));
  /** @type {DOMRect[]} */
  const taken = [];
  visible.forEach(({ span, anchor: [x, y], isStrong }, index) => {
    const [width, height] = sizes[index];
    const places = (isStrong ? MOVES : MOVES.slice(0, 1)).map(([across, down]) => new DOMRect(
      clamp(x + across - width / 2, 0, clientWidth - width),
      clamp(y + down - height - LABEL_GAP, 0, clientHeight - height),
      width,
      height,
    ));
    const clearOf = (/** @type {DOMRect[]} */ rects) => places.find((place) => !rects.some((other) => overlap(other, place)));
    const place = clearOf([...taken, ...kept]) ?? (isStrong ? clearOf([...taken, ...kept.slice(0, 1)]) : undefined);
    span.hidden = !place;
    if (!place) return;
    taken.push(new DOMRect(place.x, place.y - 2, width, height + 4));
    Object.assign(span.style, { left: `${place.x}px`, top: `${place.y}px` });
  });
}

/**
 * Around those of the points that are in view. It covers nothing if none is.
 * @type {(points: Vec[], camera: Camera) => DOMRect}
 */
function rectAround(points, camera) {
  const seen = points.map((point) => camera.project(point)).filter((pixel) => pixel !== null);
  if (seen.length === 0) return new DOMRect(-1, -1, 0, 0);
  const [left, top] = [0, 1].map((axis) => Math.min(...seen.map((pixel) => pixel[axis])) - CLEARANCE);
  const [right, bottom] = [0, 1].map((axis) => Math.max(...seen.map((pixel) => pixel[axis])) + CLEARANCE);
  return new DOMRect(left, top, right - left, bottom - top);
}

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
