// Numbers and players as people read them.

/** @import {Game, Range} from "./types.js" */

const WHOLE = new Intl.NumberFormat("en");
const LIST = new Intl.ListFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} number */
export const count = (number) => WHOLE.format(number);

/** @param {number} number */
export const shortCount = (number) => SHORT.format(number).replace("K", "k");

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

let spread = 1;

/** @param {Range} range The range of the scores, which from now on decides how many digits values get. */
export function setScoreRange([low, high]) {
  spread = high - low || 1;
}

/** @param {number | null} number A score in the game's unit, which may be of any size. */
export function value(number) {
  if (number === null) return "–";
  const size = Math.abs(number);
  const needed = 3 - Math.ceil(Math.log10(spread));
  /** @type {(digits: number, least: number, most: number) => number} */
  const within = (digits, least, most) => Math.min(Math.max(digits, least), most);
  if (size >= 1e12 || (size > 0 && size < 0.001 && spread < 0.01))
    return number.toExponential(within(Math.floor(Math.log10(size)) + needed, 2, 14)).replace(/^-/, "−");
  const decimals = within(needed, size < 100 ? 3 : size < 1e4 ? 1 : 0, 6);
  return fixed(number, decimals);
}

/** @type {Intl.NumberFormat[]} Kept, since making one takes far longer than using it. */
const FIXED = [];

/** @type {(number: number, decimals: number) => string} */
export function fixed(number, decimals) {
  FIXED[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: "negative",
  });
  return FIXED[decimals].format(number).replace(/^-/, "−");
}

/** @param {number} number Four digits, or as many as its whole part has. */
export function brief(number) {
  const digits = Math.min(Math.max(Math.floor(Math.log10(Math.abs(number))) + 1, 4), 15);
  return String(Number(number.toPrecision(digits))).replace(/^-/, "−");
}

/**
 * A number to the last decimal that a score of some size needs, with no zeros at its end.
 * @type {(number: number, size: number) => string}
 */
function finely(number, size) {
  const finest = Math.min(Math.abs(size || 1), spread);
  const maximumFractionDigits = Math.min(Math.max(3 - Math.floor(Math.log10(finest)), 3), 20);
  return number.toLocaleString("en", { maximumFractionDigits, signDisplay: "negative" }).replace(/^-/, "−");
}

/** @type {(before: number, after: number, gain: number) => string[]} A total, its gain, and the new total. */
export const sumOf = (before, after, gain) => [
  finely(before, gain),
  (gain < 0 ? "" : "+") + finely(gain, gain),
  finely(after, gain),
];

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} share With a decimal where it is small, so that rare outcomes can be told apart. */
export const odds = (share) =>
  share > 0 && share < 0.095 ? `${Number((100 * share).toPrecision(2))}%` : percent(share);

/** @type {Pick<Game, "seats" | "scoreRange">} */
let game = { seats: [], scoreRange: null };

/** @param {Game} shown The game whose seats and results are named from now on. */
export function setGame(shown) {
  game = shown;
}

/** @param {number} seat */
export const player = (seat) => game.seats[seat] ?? `Seat ${seat}`;

/** @param {number} score */
export const points = (score) => finely(score, score);

/** @param {number[]} scores */
export function outcome(scores) {
  if (scores.length === 1) return `Score ${points(scores[0])}`;
  const best = Math.max(...scores);
  const winners = scores.flatMap((score, seat) => (score === best ? [player(seat)] : []));
  if (winners.length === scores.length) return levelOutcome(best, scores.length);
  return winners.length === 1 ? `${winners[0]} wins` : `${LIST.format(winners)} share the win`;
}

/** @type {(score: number, players: number) => string} When all have the same score, they may have played together. */
function levelOutcome(score, players) {
  const [low, high] = game.scoreRange ?? [-1, 1];
  if (score === high) return "A shared win";
  if (score === low) return "A shared loss";
  return [0, 1 / players, (low + high) / 2].includes(score) ? "A draw" : `All score ${points(score)}`;
}

/** @param {number[]} scores The values of a position that has not been played out to its end. */
export const estimate = (scores) => `Valued at ${scores.map(points).join(", ")}`;
