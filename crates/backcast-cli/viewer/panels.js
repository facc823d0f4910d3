// The panels beside the view, which buttons fold away. Where the screen is too small for it, the list is a drawer.

import { byId } from "./page.js";

/** As in the style sheet. */
const SMALL_SCREEN = "(max-width: 1000px), (max-height: 480px)";

/** @type {(id: string, isOpen: boolean) => void} */
function showPanel(id, isOpen) {
  byId(id).hidden = !isOpen;
  byId(`toggle-${id}`).ariaExpanded = String(isOpen);
}

/**
 * Returns a function that closes the drawer, if there is one.
 * @type {(panels: string[], drawer?: string) => () => void}
 */
export function startPanels(panels, drawer) {
  const small = matchMedia(SMALL_SCREEN);
  for (const id of panels) byId(`toggle-${id}`).addEventListener("click", () => showPanel(id, Boolean(byId(id).hidden)));
  const arrange = () => panels.forEach((id) => showPanel(id, id !== drawer || !small.matches));
  small.addEventListener("change", arrange);
  arrange();
  return () => {
    if (drawer && small.matches) showPanel(drawer, false);
  };
}
