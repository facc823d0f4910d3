// Decides what to draw and label at one moment.

import { axesAlong } from "./camera.js";
import { MARK_RADIUS, pointOn, reachInScene } from "./focus.js";
import { add, centreOf, edgesOf, lastUpTo, radiusOf } from "./math.js";
import { rgba } from "./page.js";
import { boxOfHitboxes, byBody, outlineAt } from "./scene.js";

/** @import { Focus } from "./focus.js" */
/** @import { Label } from "./labels.js" */
/** @import { Vec } from "./math.js" */
/** @import { Picture } from "./renderer.js" */
/** @import { Hitbox, Level, Scene } from "./scene.js" */
/** @typedef {{server: boolean, bounds: boolean, level: boolean, isFromEye: boolean}} Options */

/** Seconds for which a shot stays visible as the match plays. */
const TRACER_LIFE = 0.25;
const MOST_TRACERS = 200;
/** Beyond this many bodies, their names would hide them. */
const MOST_NAMES = 40;

/**
 * @param {Scene} scene
 * @param {number} time
 * @param {Focus | null} focus
 * @param {Options} options
 */
export function compose(scene, time, focus, options) {
  /** @type {Picture} */
  const picture = { solids: [], ghosts: [], level: [], lines: [] };
  const isAsSeen = time === focus?.shot.seenAt;
  const hidden = options.isFromEye ? focus?.shot.shooter : null;
  const hitboxes = (focus && isAsSeen ? focus.seen : scene.hitboxesAt(time)).filter(({ track }) => track.body !== hidden);
  const bodies = byBody(hitboxes);
  const { target, wall } = focus?.shot ?? {};

  for (const hitbox of hitboxes) {
    const { body, part } = hitbox.track;
    const struck = focus?.shot.result === "hit" ? "part" : "blocked";
    const other = body === wall?.body && part === wall.part ? "wall" : "body";
    const colour = body !== target?.body ? other : part === target.part ? struck : "seen";
    addHitbox(picture, picture.solids, hitbox, rgba(colour));
  }
  if (options.level && scene.statics.length > 0) addLevel(picture, scene.levelAt(time));
  if (picture.level.length === 0) picture.floor = focus?.floor ?? scene.ground;
  if (options.bounds) {
    const exact = isAsSeen && target?.bounds;
    const boxes = [...bodies.keys()].flatMap((id) => (id === target?.body && exact) || scene.bucketBoundsAt(id, time));
    picture.lines.push({ ends: [...edgesOf(boxes)], colour: rgba("bounds", 0.8), width: 1.2, hiddenAlpha: 0.2 });
  }
  if (focus) addShot(picture, focus, time, options);
  else addTracers(picture, scene, time);
  return { picture, labels: labelsFor(scene, bodies, time, focus, options) };
}

/** @type {(picture: Picture, models: Picture["solids"], hitbox: Hitbox, colour: Vec) => void} */
function addHitbox(picture, models, { track: { shape }, pose }, colour) {
  if (shape.mesh) models.push({ mesh: shape.mesh, pose, colour });
  else picture.lines.push({ ends: outlineAt(shape, pose), colour, width: 1.5 });
}

/** @type {(picture: Picture, level: Level) => void} */
function addLevel(picture, { statics, lines }) {
  const colour = rgba("level");
  picture.level = statics.flatMap(({ shape: { mesh }, pose }) => (mesh ? [{ mesh, pose, colour }] : []));
  picture.lines.push({ ends: lines, colour: rgba("dim", 0.35), width: 1 });
}

/** @type {(picture: Picture, focus: Focus, time: number, options: Options) => void} */
function addShot(picture, focus, time, options) {
  const { shot, bodyRadius, mark } = focus;
  if (!options.isFromEye) {
    picture.clearing = { centre: centreOf(focus.box), radius: radiusOf(focus.box), height: focus.box[1] + 0.1 * bodyRadius };
  }
  for (const hitbox of options.server ? focus.onServer : []) {
    addHitbox(picture, picture.ghosts, hitbox, rgba("server", hitbox.track.body === shot.target?.body ? 1 : 0.25));
  }
  const end = pointOn(shot, shot.fraction ?? 1);
  const ends = [...shot.origin, ...end];
  if (!options.isFromEye) {
    picture.lines.push({ ends, colour: rgba("ray", 0.16), width: 9 });
    picture.lines.push({ ends, colour: rgba("ray"), width: 2.5, hiddenAlpha: 0.3 });
  }
  if (shot.wall) {
    const { point, normal } = shot.wall;
    picture.wall = { point, normal: normal ?? [0, 0, 0], radius: focus.wallRadius };
    // Where it would have gone on to.
    if (shot.target && !shot.gap) picture.lines.push({ ends: [...point, ...shot.target.point], colour: rgba("ray", 0.35), width: 1.5, hiddenAlpha: 0.6 });
    const ring = circle(point, axesAlong(normal ?? shot.translation), focus.wallRadius / 8);
    picture.lines.push({ ends: ring, colour: rgba("text"), width: 2, hiddenAlpha: 1 });
  }
  if (shot.gap && time === shot.seenAt) picture.lines.push({ ends: shot.gap.flat(), colour: rgba("text"), width: 2, hiddenAlpha: 0.7 });

  const [right, up, ahead] = axesAlong(shot.translation);
  const rings = shot.radius > 0
    ? [[right, up], [right, ahead], [up, ahead]].flatMap((plane) => circle(mark, plane, shot.radius))
    : circle(mark, [right, up], MARK_RADIUS * bodyRadius);
  picture.lines.push({ ends: rings, colour: rgba("ray"), width: 2, hiddenAlpha: 0.8 });
}

/** @type {(picture: Picture, scene: Scene, time: number) => void} */
function addTracers(picture, scene, time) {
  const shots = scene.shotsByTime;
  const latest = lastUpTo(shots.length, (index) => shots[index].time, time);
  for (const shot of shots.slice(Math.max(latest + 1 - MOST_TRACERS, 0), latest + 1)) {
    const life = 1 - (time - shot.time) / TRACER_LIFE;
    if (life <= 0) continue;
    const ends = [...shot.origin, ...pointOn(shot, shot.fraction ?? reachInScene(scene, shot))];
    picture.lines.push({ ends, colour: rgba(shot.result === "hit" ? "ray" : "miss", life), width: 2, hiddenAlpha: 0.2 });
  }
}

/** @type {(scene: Scene, bodies: Map<string, Hitbox[]>, time: number, focus: Focus | null, options: Options) => Label[]} */
function labelsFor(scene, bodies, time, focus, options) {
  const above = (/** @type {Hitbox[]} */ hitboxes) => {
    const box = boxOfHitboxes(hitboxes);
    return centreOf(box).with(1, box[4]);
  };
  /** @type {Label[]} */
  const labels = [];
  const target = bodies.get(focus?.shot.target?.body ?? "");
  if (focus && target) {
    const { seenAt, wouldHitAt, time: serverTime } = focus.shot;
    const offset = time === wouldHitAt ? `would hit, ${offsetInWords(time - seenAt)}` : `${offsetInWords(time - seenAt)} than seen`;
    labels.push({ text: time === seenAt ? "as the shooter saw" : offset, point: above(target), colour: "seen", isStrong: true });
    if (options.server) {
      const isGone = focus.targetOnServer.length === 0;
      const text = `${isGone ? "gone " : ""}on the server, ${offsetInWords(serverTime - seenAt)}`;
      labels.push({ text, point: above(isGone ? target : focus.targetOnServer), colour: "server", isStrong: true });
    }
  }
  if (focus?.shot.wall) labels.push({ text: "blocked here", point: add(focus.shot.wall.point, [0, focus.wallRadius / 3, 0]), colour: "wall", isStrong: true });
  for (const [id, hitboxes] of bodies.size <= MOST_NAMES ? bodies : []) {
    const colour = id === focus?.shot.shooter ? "ray" : "dim";
    if (hitboxes !== target) labels.push({ text: scene.nameOf(id), point: above(hitboxes), colour, isStrong: false });
  }
  return labels;
}

/** @type {(seconds: number) => string} */
const offsetInWords = (seconds) => `${Math.abs(seconds * 1000).toFixed(0)} ms ${seconds < 0 ? "earlier" : "later"}`;

/** @type {(centre: Vec, plane: Vec[], radius: number) => number[]} */
function circle(centre, [across, along], radius) {
  const sides = 32;
  return Array.from({ length: 2 * sides }, (_, end) => {
    const angle = (2 * Math.PI * Math.ceil(end / 2)) / sides;
    return add(add(centre, across, radius * Math.cos(angle)), along, radius * Math.sin(angle));
  }).flat();
}
