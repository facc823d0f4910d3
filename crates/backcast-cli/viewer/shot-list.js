// The filterable list of shots. Only the rows in view exist, so its length costs nothing.

import { clamp, subtract } from "./math.js";
import { byId, create, cssColour, inputById } from "./page.js";

/** @import { Scene, Shot } from "./scene.js" */

const ROW_PIXELS = 46;
/** @type {[string, (shot: Shot) => boolean][]} */
const RESULT_FILTERS = [
  ["All", () => true],
  ["Hit", (shot) => shot.result === "hit"],
  ["Miss", (shot) => shot.result === "miss"],
  ["Blocked", (shot) => shot.result === "blocked"],
  ["Out of window", (shot) => shot.result.startsWith("too")],
  ["Hit only by rewinding", (shot) => shot.needsRewind],
];

/** @type {(badge: HTMLElement, shot: Shot) => HTMLElement} */
export function showResult(badge, shot) {
  badge.textContent = shot.result.replace("_", " ");
  badge.style.color = cssColour(shot.result);
  return badge;
}

export class ShotList {
  #box = byId("shots");
  #accepts = RESULT_FILTERS[0][1];
  /** @type {Shot | null} */
  #selected = null;

  /**
   * @param {Scene} scene
   * @param {(shot: Shot) => void} onPick
   */
  constructor(scene, onPick) {
    this.scene = scene;
    this.onPick = onPick;
    this.listed = scene.shots;
    const chips = RESULT_FILTERS.flatMap(([name, accepts]) => {
      const count = scene.shots.filter(accepts).length;
      const chip = create("button", `${name} ${count}`);
      chip.ariaPressed = String(accepts === this.#accepts);
      chip.addEventListener("click", () => {
        chips.forEach((other) => (other.ariaPressed = String(other === chip)));
        this.#accepts = accepts;
        this.#filter();
      });
      return count > 0 ? [chip] : [];
    });
    byId("results").append(...chips);
    byId("search").addEventListener("input", () => this.#filter());
    this.#box.addEventListener("scroll", () => this.#showRows());
    new ResizeObserver(() => this.#showRows()).observe(this.#box);
    this.#filter();
  }

  /** @param {Shot | null} shot */
  select(shot) {
    this.#selected = shot;
    const top = shot ? this.listed.indexOf(shot) * ROW_PIXELS : -1;
    const { scrollTop, clientHeight } = this.#box;
    if (top >= 0 && (top < scrollTop || top + ROW_PIXELS > scrollTop + clientHeight)) {
      this.#box.scrollTop = top - ROW_PIXELS * Math.floor(clientHeight / ROW_PIXELS / 2);
    }
    this.#showRows();
  }

  /** @param {number} rows Picks the shot this far down the list from the selected one. */
  step(rows) {
    const index = this.#selected ? this.listed.indexOf(this.#selected) : -1;
    const shot = this.listed[clamp(index + rows, 0, this.listed.length - 1)];
    if (shot) this.onPick(shot);
  }

  #filter() {
    // A number stays with the word before it and must match whole, so "owner 1" finds neither owner 12 nor shot 1.
    const terms = inputById("search").value.toLowerCase().match(/[^\s,]+(\s+\d+\b)?/g) ?? [];
    const patterns = terms.map((term) => {
      const literal = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/, " ");
      return new RegExp(/\d$/.test(term) ? `${literal}(?!\\d)` : literal);
    });
    this.listed = this.scene.shots.filter(this.#accepts).filter((shot) => {
      const text = `${shot.result.replace("_", " ")} ${this.#describe(shot).join(" ")}`.toLowerCase();
      return patterns.every((pattern) => pattern.test(text));
    });
    byId("rows").style.height = `${this.listed.length * ROW_PIXELS}px`;
    byId("no-shots").hidden = this.listed.length > 0;
    this.#box.scrollTop = 0;
    this.#showRows();
  }

  /**
   * A row's two lines.
   * @param {Shot} shot
   */
  #describe(shot) {
    const gap = shot.gap && Math.hypot(...subtract(shot.gap[0], shot.gap[1])).toFixed(3);
    const prefix = shot.result === "hit" ? "" : gap ? `${gap} from ` : "short of ";
    const by = shot.shooter === null ? "" : ` · by ${shot.shooterName}`;
    return [shot.target ? prefix + shot.target.name : shot.sentence, `#${shot.number} · ${shot.time.toFixed(2)} s${by}`];
  }

  #showRows() {
    const first = Math.floor(this.#box.scrollTop / ROW_PIXELS);
    const shots = this.listed.slice(first, first + Math.ceil(this.#box.clientHeight / ROW_PIXELS) + 1);
    this.#box.removeAttribute("aria-activedescendant");
    byId("rows").replaceChildren(...shots.map((shot, index) => {
      const row = Object.assign(create("div", "", "shot"), { id: `shot-${shot.number}`, role: "option" });
      const [what, when] = this.#describe(shot);
      row.append(showResult(create("span", "", "badge"), shot), create("span", what, "what"), create("span", when, "when"));
      row.ariaSelected = String(shot === this.#selected);
      if (shot === this.#selected) this.#box.setAttribute("aria-activedescendant", row.id);
      Object.assign(row.style, { top: `${(first + index) * ROW_PIXELS}px`, height: `${ROW_PIXELS}px` });
      row.addEventListener("click", () => this.onPick(shot));
      return row;
    }));
  }
}
