// The card: all that is known of the picked shot, in words.

import { byId, counted, fillTerms } from "./page.js";
import { showResult } from "./shot-list.js";

/** @import { Scene, Shot } from "./scene.js" */

/** @type {(scene: Scene, shot: Shot) => void} */
export function fillCard(scene, shot) {
  showResult(byId("verdict"), shot);
  const by = shot.shooterName === null ? "" : ` by ${shot.shooterName}`;
  byId("heading").textContent = `Shot ${shot.number}${by} at ${scene.clockAt(shot.time, 3)}`;
  byId("sentence").textContent = shot.sentence;
  const facts = [
    ["Rewound by", `${((shot.time - shot.seenAt) * 1000).toFixed(0)} ms`],
    ["Without rewinding", shot.withoutRewind],
  ];
  const isShown = shot.serverClock === shot.time - scene.start;
  fillTerms(byId("facts"), isShown ? facts : [...facts, ["Server's clock", String(Number(shot.serverClock.toFixed(3)))]]);
  byId("would-hit").hidden = shot.wouldHitAt === null;
  byId("as-seen").hidden = shot.wouldHitAt === null;
}

/** @type {(scene: Scene, asked: string) => string} */
export const noSuchShot = (scene, asked) =>
  `There is no such shot as ${asked}: this match has ${counted(scene.shots.length, "shot")}, counted from 0.`;
