// What the words in the list's search box ask of a shot.

/** @import { Shot } from "./scene.js" */
/** @typedef {(shot: Shot) => boolean} Test */
/** @typedef {{id: string, name: string}} Named */

const RESULTS = new Map([["hit", "hit"], ["miss", "miss"], ["missed", "miss"], ["blocked", "blocked"], ["too old", "too_old"], ["too new", "too_new"]]);
/** @type {(shot: Shot) => Named | null} */
const shooterOf = ({ shooter, shooterName }) => (shooter === null ? null : { id: shooter, name: shooterName ?? "" });
/** @type {(shot: Shot) => Named | null} */
const targetOf = ({ target }) => target && { id: target.body, name: target.bodyName };
/** The words that say whose name follows. */
const ROLES = new Map([["by", shooterOf], ["from", shooterOf], ["of", targetOf], ["at", targetOf], ["on", targetOf]]);

/** @type {(text: string) => string[]} */
const wordsOf = (text) => text.toLowerCase().match(/[^\s,]+/g) ?? [];

/** @type {(word: string | undefined) => boolean} */
const isNumber = (word) => /^\d+$/.test(word ?? "");

/**
 * Any piece of a name matches, but a number only whole: "owner 1" is not owner 12.
 * @type {(name: string, piece: string) => boolean}
 */
function nameHas(name, piece) {
  const text = wordsOf(name).join(" ");
  const runsOn = (/** @type {number} */ index) => isNumber(text[index - 1]) && isNumber(text[index]);
  for (let start = text.indexOf(piece); start >= 0; start = text.indexOf(piece, start + 1)) {
    if (!runsOn(start) && !runsOn(start + piece.length)) return true;
  }
  return false;
}

/** @type {(body: Named | null, piece: string) => boolean} */
const isBody = (body, piece) => body !== null && ([body.id, `owner ${body.id}`].includes(piece) || nameHas(body.name, piece));

/**
 * How many of the words belong to one name: as many as some shot's has, and a number that follows a word.
 * @type {(words: string[], matches: (shot: Shot, piece: string) => boolean, shots: Shot[]) => number}
 */
function lengthOfName(words, matches, shots) {
  const isKnown = (/** @type {number} */ count) => shots.some((shot) => matches(shot, words.slice(0, count).join(" ")));
  let count = ["owner", "hitbox"].includes(words[0]) && isNumber(words[1]) ? 2 : 1;
  while (count < words.length && isKnown(count + 1)) count++;
  return count;
}

/**
 * The test that the first words make, and how many they are.
 * @type {(words: string[], shots: Shot[]) => [Test, number]}
 */
function firstTerm(words, shots) {
  const [first, second] = words;
  const isPrefix = ["shot", "#"].includes(first);
  const number = (isPrefix ? second ?? "" : first).replace(/^#/, "");
  if (isNumber(number)) return [(shot) => shot.number === Number(number), isPrefix ? 2 : 1];
  const result = RESULTS.get(first) ?? RESULTS.get(`${first} ${second}`);
  if (result) return [(shot) => shot.result === result, RESULTS.has(first) ? 1 : 2];
  const role = ROLES.get(first);
  // The rest is still being typed.
  if ((role || isPrefix) && words.length === 1) return [() => true, 1];

  /** @type {(shot: Shot, piece: string) => boolean} */
  const matches = role
    ? (shot, piece) => isBody(role(shot), piece)
    : (shot, piece) => nameHas(shot.target?.partName ?? "", piece) || [targetOf, shooterOf].some((of) => isBody(of(shot), piece));
  const name = role ? words.slice(1) : words;
  const count = lengthOfName(name, matches, shots);
  const piece = name.slice(0, count).join(" ");
  return [(shot) => matches(shot, piece), count + (role ? 1 : 0)];
}

/**
 * A test that all terms of a query must pass. `shots` tell where a name of several words ends.
 * @type {(query: string, shots: Shot[]) => Test}
 */
export function parseSearch(query, shots) {
  /** @type {Test[]} */
  const tests = [];
  for (const words = wordsOf(query); words.length > 0;) {
    const [test, count] = firstTerm(words, shots);
    tests.push(test);
    words.splice(0, count);
  }
  return (shot) => tests.every((test) => test(shot));
}
