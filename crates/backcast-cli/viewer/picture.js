// Decides what to draw and label at one moment, and where the camera goes for a shot.

import { axesAlong } from "./camera.js";
import { add, boxAround, centreOf, clamp, dot, edgesOf, lastUpTo, radiusOf, subtract } from "./math.js";
import { rgba } from "./page.js";
import { boxOfHitboxes, byBody, outlineAt } from "./scene.js";

/** @import { Camera } from "./camera.js" */
/** @import { Label } from "./labels.js" */
/** @import { Vec } from "./math.js" */
/** @import { Picture } from "./renderer.js" */
/** @import { Hitbox, Level, Scene, Shot } from "./scene.js" */
/** @typedef {{server: boolean, bounds: boolean, level: boolean}} Options */

/** Seconds for which a shot stays visible as the match plays. */
const TRACER_LIFE = 0.25;
const MOST_TRACERS = 200;
/** Beyond this many bodies, their names would hide them. */
const MOST_NAMES = 40;
/** Radians between the camera and the ray: enough to see the ray, while the target looks as it did to the shooter. */
const VIEW_OFF_RAY = 0.42;

/** A shot, with all that stays the same while time is scrubbed around it. */
export class Focus {
  /**
   * @param {Scene} scene
   * @param {Shot} shot
   */
  constructor(scene, shot) {
    const isTarget = (/** @type {Hitbox} */ { track }) => track.body === shot.target?.body;
    this.shot = shot;
    this.seen = scene.hitboxesSeenBy(shot);
    this.onServer = scene.hitboxesAt(shot.time).filter(({ track }) => track.body !== shot.shooter);
    this.targetOnServer = this.onServer.filter(isTarget);
    const target = this.seen.filter(isTarget);
    const end = pointOn(shot, shot.fraction ?? reachInScene(scene, shot));
    const body = target.length > 0 ? boxOfHitboxes(target) : boxAround([...shot.origin, ...end]);
    // A target that has teleported since is not worth losing the shot from view.
    const later = boxOfHitboxes(this.targetOnServer);
    const isNear = this.targetOnServer.length > 0 && radiusOf(boxAround([...body, ...later])) < 4 * radiusOf(body);
    this.box = boxAround([...body, ...(isNear ? later : []), ...(shot.gap?.[1] ?? end)]);
    this.drift = isNear ? subtract(centreOf(later), centreOf(body)) : [0, 0, 0];
    this.bodyRadius = radiusOf(body);
    const isJumping = body[1] > scene.ground && body[1] < scene.ground + this.bodyRadius / 2;
    this.floor = isJumping || target.length === 0 ? scene.ground : body[1];
  }

  /** @param {Camera} camera */
  frame(camera) {
    const [x, y, z] = this.shot.translation;
    const views = [1, -1].map((side) => Math.atan2(-x, -z) + side * VIEW_OFF_RAY);
    const parting = views.map((yaw) => Math.abs(dot(this.drift, [Math.cos(yaw), 0, -Math.sin(yaw)])));
    camera.yaw = views[parting[0] >= parting[1] ? 0 : 1];
    camera.pitch = clamp(0.2 - Math.atan2(y, Math.hypot(x, z)), 0.12, 0.6);
    camera.frame(this.box, 1.45);
    // The card covers the top of the view.
    camera.target[1] += 0.3 * radiusOf(this.box);
  }
}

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
  const hitboxes = focus && isAsSeen ? focus.seen : scene.hitboxesAt(time);
  const bodies = byBody(hitboxes);
  const target = focus?.shot.target;

  for (const hitbox of hitboxes) {
    const { body, part } = hitbox.track;
    const struck = focus?.shot.result === "hit" ? "part" : "blocked";
    const colour = body !== target?.body ? "body" : part === target.part ? struck : "seen";
    addHitbox(picture, picture.solids, hitbox, rgba(colour));
  }
  if (options.level && scene.statics.length > 0) addLevel(picture, scene.levelAt(time));
  if (picture.level.length === 0) picture.floor = focus?.floor ?? scene.ground;
  if (options.bounds) {
    const exact = isAsSeen && target?.bounds;
    const boxes = [...bodies.keys()].flatMap((id) => (id === target?.body && exact) || scene.bucketBoundsAt(id, time));
    picture.lines.push({ ends: [...edgesOf(boxes)], colour: rgba("bounds", 0.8), width: 1.2, hiddenAlpha: 0.2 });
  }
  if (focus) addShot(picture, scene, focus, options);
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

/** @type {(picture: Picture, scene: Scene, focus: Focus, options: Options) => void} */
function addShot(picture, scene, focus, options) {
  const { shot, bodyRadius } = focus;
  picture.clearing = { radius: radiusOf(focus.box), height: focus.box[1] + 0.1 * bodyRadius };
  for (const hitbox of options.server ? focus.onServer : []) {
    addHitbox(picture, picture.ghosts, hitbox, rgba("server", hitbox.track.body === shot.target?.body ? 1 : 0.25));
  }
  const end = pointOn(shot, shot.fraction ?? 1);
  const ends = [...shot.origin, ...end];
  picture.lines.push({ ends, colour: rgba("ray", 0.16), width: 9 });
  picture.lines.push({ ends, colour: rgba("ray"), width: 2.5, hiddenAlpha: 0.3 });
  if (shot.gap) picture.lines.push({ ends: shot.gap.flat(), colour: rgba("text"), width: 2, hiddenAlpha: 0.7 });

  const mark = shot.gap?.[1] ?? pointOn(shot, shot.fraction ?? reachInScene(scene, shot));
  const [right, up, ahead] = axesAlong(shot.translation);
  const rings = shot.radius > 0
    ? [[right, up], [right, ahead], [up, ahead]].flatMap((plane) => circle(mark, plane, shot.radius))
    : circle(mark, [right, up], 0.045 * bodyRadius);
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
    const { seenAt, time: serverTime } = focus.shot;
    const text = time === seenAt ? "as the shooter saw" : `${offsetInWords(time - seenAt)} than seen`;
    labels.push({ text, point: above(target), colour: "seen", isStrong: true });
    if (options.server) {
      const isGone = focus.targetOnServer.length === 0;
      const text = `${isGone ? "gone " : ""}on the server, ${offsetInWords(serverTime - seenAt)}`;
      labels.push({ text, point: above(isGone ? target : focus.targetOnServer), colour: "server", isStrong: true });
    }
  }
  for (const [id, hitboxes] of bodies.size <= MOST_NAMES ? bodies : []) {
    const colour = id === focus?.shot.shooter ? "ray" : "dim";
    if (hitboxes !== target) labels.push({ text: scene.nameOf(id), point: above(hitboxes), colour, isStrong: false });
  }
  return labels;
}

/** @type {(seconds: number) => string} */
const offsetInWords = (seconds) => `${Math.abs(seconds * 1000).toFixed(0)} ms ${seconds < 0 ? "earlier" : "later"}`;

/** @type {(shot: Shot, fraction: number) => Vec} */
const pointOn = (shot, fraction) => add(shot.origin, shot.translation, fraction);

/**
 * The fraction of a ray that is about as long as the match is wide.
 * @type {(scene: Scene, shot: Shot) => number}
 */
const reachInScene = (scene, shot) => Math.min(radiusOf(scene.box) / Math.hypot(...shot.translation), 1);

/** @type {(centre: Vec, plane: Vec[], radius: number) => number[]} */
function circle(centre, [across, along], radius) {
  const sides = 32;
  return Array.from({ length: 2 * sides }, (_, end) => {
    const angle = (2 * Math.PI * Math.ceil(end / 2)) / sides;
    return add(add(centre, across, radius * Math.cos(angle)), along, radius * Math.sin(angle));
  }).flat();
}
