// The tree page: the boxes of each level, in a colour of its own.

import { Camera } from "./camera.js";
import { boxAround, edgesOf } from "./math.js";
import { byId, canvasById, counted, create, cssColour, decode, embeddedData, fillTerms, oncePerFrame, rgba, showTitle } from "./page.js";
import { startRenderer } from "./renderer.js";

const LEVEL_COLOURS = ["part", "ray", "bounds", "seen", "server", "text", "blocked"];
/** Deeper levels start hidden, as their many boxes would cover the rest. */
const SHOWN_LEVELS = 3;

function startTree() {
  /** @type {{title: string, figures: string[][], levels: string[]}} The last level holds the proxies. */
  const data = embeddedData();
  showTitle(data.title);
  fillTerms(byId("figures"), data.figures);
  const levels = data.levels.map((packed, depth) => {
    const boxes = new Float32Array(decode(packed));
    const [count, isProxies] = [boxes.length / 6, depth === data.levels.length - 1];
    const colour = isProxies ? "body" : LEVEL_COLOURS[depth % LEVEL_COLOURS.length];
    const checked = isProxies || depth < SHOWN_LEVELS;
    const toggle = Object.assign(create("input"), { type: "checkbox", checked });
    toggle.style.accentColor = cssColour(colour);
    const label = create("label", isProxies ? counted(count, "proxy", "proxies") : `Level ${depth}: ${counted(count, "node")}`);
    label.prepend(toggle);
    byId("levels").append(label);
    const width = isProxies ? 1 : Math.max(2.2 - 0.5 * depth, 1);
    return { boxes, toggle, lines: { ends: edgesOf(boxes), colour: rgba(colour, isProxies ? 0.45 : 0.8), width } };
  });

  const redraw = oncePerFrame(() => {
    const lines = levels.filter(({ toggle }) => toggle.checked).map((level) => level.lines).reverse();
    render({ solids: [], ghosts: [], level: [], lines });
  });
  const camera = new Camera(canvasById("view"), redraw);
  const render = startRenderer(camera, redraw);
  camera.frame(boxAround(levels[0].boxes), 1.05);
  byId("levels").addEventListener("change", redraw);
}

startTree();
