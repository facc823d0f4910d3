// The page's elements, colours and embedded data. Text from files only ever becomes `textContent`.

/** @type {(id: string) => HTMLElement} */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {(id: string) => HTMLInputElement} */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {(id: string) => HTMLCanvasElement} */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, text?: string, className?: string) => HTMLElementTagNameMap[Tag]} */
export const create = (tag, text = "", className = "") =>
  Object.assign(document.createElement(tag), { textContent: text, className });

/** @type {(list: HTMLElement, terms: string[][]) => void} */
export function fillTerms(list, terms) {
  list.replaceChildren(...terms.flatMap(([term, value]) => [create("dt", term), create("dd", value)]));
}

/** @type {(title: string) => void} */
export function showTitle(title) {
  document.title = `${title} · backcast`;
  byId("title").textContent = title;
}

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @type {() => any} */
export const embeddedData = () => JSON.parse(byId("data").textContent ?? "");

/** @type {(base64: string) => ArrayBuffer} */
export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes.buffer;
}

/** @type {Map<string, string>} */
const knownColours = new Map();

/**
 * A colour of the style sheet, such as "#4cc9f0" for "seen".
 * @type {(name: string) => string}
 */
export function cssColour(name) {
  const colour = knownColours.get(name) ?? getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  knownColours.set(name, colour);
  return colour;
}

/** @type {(name: string, alpha?: number) => number[]} */
export const rgba = (name, alpha = 1) => [
  ...[1, 3, 5].map((start) => parseInt(cssColour(name).slice(start, start + 2), 16) / 255),
  alpha,
];

/**
 * Gives a canvas a pixel for each of the screen's.
 * @type {(canvas: HTMLCanvasElement) => void}
 */
export function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/**
 * Returns a function that asks for `draw` to run in the next frame, once however often it is asked.
 * @type {(draw: () => void) => () => void}
 */
export function oncePerFrame(draw) {
  let isWaiting = false;
  return () => {
    if (isWaiting) return;
    isWaiting = true;
    requestAnimationFrame(() => {
      isWaiting = false;
      draw();
    });
  };
}
