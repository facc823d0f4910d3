// The picked shot, with all that stays the same while time is scrubbed around it, and where the camera goes to show it.

import { add, boxAround, centreOf, clamp, cornersOf, dot, radiusOf, subtract } from "./math.js";
import { boxOfHitboxes } from "./scene.js";

/** @import { Camera } from "./camera.js" */
/** @import { Box, Vec } from "./math.js" */
/** @import { Hitbox, Scene, Shot } from "./scene.js" */

/** Radians between the camera and the ray: enough to see the ray, while the target looks as it did to the shooter. */
const VIEW_OFF_RAY = 0.42;
/** In pixels: the room above a shot, where its labels go, and on its other sides. */
const SHOT_MARGINS = [72, 28];
/** In radii of the target: one that is farther off at another time has teleported, and is not worth losing the shot for. */
const FARTHEST_DRIFT = 4;
/** In radii of the target: how much of a wall is marked around the point where it was struck. */
const WALL_PATCH = 0.8;
/** In radii of the target: the ring that marks where a ray hit or came nearest. */
export const MARK_RADIUS = 0.045;
/** In radii of the target: how much is seen around it from the shooter's eye. */
const EYE_FIELD = 2;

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
    /** Where the shot hit, came nearest, or was stopped short. */
    this.mark = shot.gap?.[1] ?? end;
    const body = target.length > 0 ? boxOfHitboxes(target) : boxAround([...shot.origin, ...end]);
    this.bodyRadius = radiusOf(body) || 1;
    this.wallRadius = WALL_PATCH * this.bodyRadius * (target.length > 0 ? 1 : 0.25);

    const nearBox = (/** @type {Hitbox[]} */ hitboxes) => {
      const box = boxOfHitboxes(hitboxes);
      return hitboxes.length > 0 && radiusOf(boxAround([...body, ...box])) < FARTHEST_DRIFT * this.bodyRadius ? [box] : [];
    };
    const later = nearBox(this.targetOnServer);
    const whenHit = shot.wouldHitAt === null ? [] : nearBox(scene.hitboxesAt(shot.wouldHitAt).filter(isTarget));
    /** Around the target, at each of its moments. */
    this.box = boxAround([...body, ...later.flat(), ...whenHit.flat(), ...(shot.target?.point ?? end)]);
    const wall = shot.wall ? [around(shot.wall.point, this.wallRadius / 2)] : [];
    this.points = [...[body, ...later, ...whenHit, ...wall].flatMap(cornersOf), this.mark];
    const centres = target.map(({ pose }) => pose.position);
    /** What labels must not cover: the hit or the gap above all, then the spot on the wall and the target. */
    this.keptClear = [[...cornersOf(around(this.mark, MARK_RADIUS * this.bodyRadius)), ...(shot.gap ?? [])], shot.wall ? [shot.wall.point] : [], centres];
    this.drift = later.length > 0 ? subtract(centreOf(later[0]), centreOf(body)) : [0, 0, 0];
    const isJumping = body[1] > scene.ground && body[1] < scene.ground + this.bodyRadius / 2;
    this.floor = isJumping || target.length === 0 ? scene.ground : body[1];
  }

  /** @param {Camera} camera Goes to the side of the ray from which the wall shows best, or else the two poses part most. */
  frame(camera) {
    const { translation, wall } = this.shot;
    camera.lookAlong(translation);
    const views = [1, -1].map((side) => camera.yaw + side * VIEW_OFF_RAY);
    const merits = views.map((yaw) => (wall?.normal && Math.abs(wall.normal[1]) < 0.9
      ? dot(wall.normal, [Math.sin(yaw), 0, Math.cos(yaw)])
      : Math.abs(dot(this.drift, [Math.cos(yaw), 0, -Math.sin(yaw)]))));
    camera.yaw = views[merits[0] >= merits[1] ? 0 : 1];
    camera.pitch = clamp(0.2 + camera.pitch, 0.12, 0.6);
    camera.frame(this.points, SHOT_MARGINS);
  }

  /** @param {Camera} camera Looks along the ray, from where it starts. */
  frameAsShooter(camera) {
    const { origin, translation, target } = this.shot;
    const distance = Math.max(Math.hypot(...subtract(target?.point ?? this.mark, origin)), this.bodyRadius / 10);
    const gap = this.shot.gap ? Math.hypot(...subtract(this.shot.gap[0], this.shot.gap[1])) : 0;
    camera.lookAlong(translation);
    camera.lookFrom(origin, distance, EYE_FIELD * this.bodyRadius + gap);
  }
}

/** @type {(point: Vec, reach: number) => Box} */
const around = (point, reach) => [-reach, reach].flatMap((side) => point.map((value) => value + side));

/** @type {(shot: Shot, fraction: number) => Vec} */
export const pointOn = (shot, fraction) => add(shot.origin, shot.translation, fraction);

/**
 * The fraction of a ray that is about as long as the match is wide.
 * @type {(scene: Scene, shot: Shot) => number}
 */
export const reachInScene = (scene, shot) => Math.min(radiusOf(scene.box) / Math.hypot(...shot.translation), 1);
