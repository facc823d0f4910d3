// The keys that step through shots and time.

/** @import { ShotList } from "./shot-list.js" */
/** @import { Timeline } from "./timeline.js" */

/**
 * A control that was reached by Tab keeps the keys that work it. One that was clicked does not, as its user is done with it.
 * @type {(list: ShotList, timeline: Timeline) => void}
 */
export function listenToKeys(list, timeline) {
  let isTabbing = false;
  addEventListener("pointerdown", () => (isTabbing = false), { capture: true });
  addEventListener("keydown", (event) => {
    isTabbing ||= event.key === "Tab";
    const control = event.target instanceof HTMLElement ? event.target : document.body;
    /** @type {Record<string, [() => void, string]>} Each action, and the controls that its key can work. */
    const keys = {
      ArrowDown: [() => list.step(1), "select"],
      ArrowUp: [() => list.step(-1), "select"],
      ArrowRight: [() => timeline.step(1, event.shiftKey), "select, #search"],
      ArrowLeft: [() => timeline.step(-1, event.shiftKey), "select, #search"],
      " ": [() => timeline.togglePlay(), "select, button, #search, [type=checkbox]"],
    };
    const [act, owners] = keys[event.key] ?? [];
    if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
    if (control.matches(owners)) {
      if (isTabbing || control.id === "search") return;
      control.blur();
    }
    event.preventDefault();
    act();
  });
}
