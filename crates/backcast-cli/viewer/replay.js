// The replay page: connects the list, the timeline, the options and the view.

import { Camera } from "./camera.js";
import { showLabels } from "./labels.js";
import { byId, canvasById, counted, embeddedData, fillTerms, inputById, oncePerFrame, showTitle } from "./page.js";
import { Focus, compose } from "./picture.js";
import { startRenderer } from "./renderer.js";
import { Scene } from "./scene.js";
import { ShotList, showResult } from "./shot-list.js";
import { Timeline } from "./timeline.js";

/** @import { Shot } from "./scene.js" */

/** @type {(scene: Scene, shot: Shot) => void} */
function showCard(scene, shot) {
  showResult(byId("verdict"), shot);
  const by = shot.shooter === null ? "" : ` by ${shot.shooterName}`;
  byId("heading").textContent = `Shot ${shot.number}${by} at ${shot.time.toFixed(3)} s${scene.onServerClock(shot.time)}`;
  byId("sentence").textContent = shot.sentence;
  fillTerms(byId("facts"), [
    ["Rewound by", `${((shot.time - shot.seenAt) * 1000).toFixed(0)} ms`],
    ["Without rewinding", shot.withoutRewind],
  ]);
}

/** @type {(list: ShotList, timeline: Timeline) => void} */
function listenToKeys(list, timeline) {
  addEventListener("keydown", (event) => {
    const tag = event.target instanceof Element ? event.target : document.body;
    /** @type {Record<string, [() => void, string]>} Each action, and the controls that need its key themselves. */
    const keys = {
      ArrowDown: [() => list.step(1), "select"],
      ArrowUp: [() => list.step(-1), "select"],
      ArrowRight: [() => timeline.step(1, event.shiftKey), "select, #search"],
      ArrowLeft: [() => timeline.step(-1, event.shiftKey), "select, #search"],
      " ": [() => timeline.togglePlay(), "select, button, #search, [type=checkbox]"],
    };
    const [act, owners] = keys[event.key] ?? [];
    if (!act || tag.matches(owners) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act();
  });
}

function startReplay() {
  const scene = new Scene(embeddedData());
  /** @type {Focus | null} */
  let focus = null;
  const redraw = oncePerFrame(() => {
    timeline.update();
    const [server, bounds, level] = ["server", "bounds", "level"].map((name) => inputById(`show-${name}`).checked);
    const shown = timeline.isAtShot() ? focus : null;
    const { picture, labels } = compose(scene, timeline.time, shown, { server, bounds, level });
    byId("card").hidden = !shown;
    render(picture);
    showLabels(labels, camera);
  });
  const camera = new Camera(canvasById("view"), redraw);
  const render = startRenderer(camera, redraw);
  const timeline = new Timeline(scene, redraw);

  /** @param {Shot | null} shot */
  const pick = (shot) => {
    focus = shot && new Focus(scene, shot);
    if (focus) {
      focus.frame(camera);
      showCard(scene, focus.shot);
    } else {
      camera.pitch = 0.7;
      camera.frame(scene.box, 0.8);
    }
    list.select(shot);
    timeline.focus(shot);
    history.replaceState(null, "", shot ? `#shot=${shot.number}` : "#");
  };
  const linkedShot = () => scene.shots[Number(/^#shot=(\d+)$/.exec(location.hash)?.[1])];

  showTitle(scene.title);
  const sizes = [counted(scene.bodies.size, "body", "bodies"), counted(scene.tracks.length, "hitbox", "hitboxes")];
  byId("summary").textContent = [...sizes, `${(scene.span[1] - scene.span[0]).toFixed(1)} s`].join(" · ");
  const list = new ShotList(scene, pick);
  inputById("show-level").disabled = scene.statics.length === 0;
  byId("options").addEventListener("change", redraw);
  byId("overview").addEventListener("click", () => pick(null));
  addEventListener("hashchange", () => pick(linkedShot() ?? null));
  listenToKeys(list, timeline);
  pick(linkedShot() ?? scene.shots.find((shot) => shot.needsRewind) ?? scene.shots[0] ?? null);
}

startReplay();
