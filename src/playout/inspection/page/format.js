// Numbers and players as people read them.

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} number */
export const count = (number) => WHOLE.format(number);

/** @param {number} number */
export const shortCount = (number) => SHORT.format(number).replace("K", "k");

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number | null} number A score in the game's unit, which may be of any size. */
export function value(number) {
  if (number === null) return "–";
  const size = Math.abs(number);
  const isOrdinary = size === 0 || (size >= 0.001 && size < 1e6);
  return (isOrdinary ? number.toFixed(size < 100 ? 3 : 1) : number.toExponential(2)).replace(/^-/, "−");
}

/** @param {number} number */
export const brief = (number) =>
  String(Number(number.toPrecision(Number.isInteger(number) ? 15 : 4))).replace(/^-/, "−");

/** @param {number} number */
export const signed = (number) => (number < 0 ? "" : "+") + brief(number);

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} share With a decimal where it is small, so that rare outcomes can be told apart. */
export const odds = (share) =>
  share > 0 && share < 0.095 ? `${Number((100 * share).toPrecision(2))}%` : percent(share);

/** @param {number} seat */
export const player = (seat) => `Player ${seat + 1}`;

/** @param {number[]} scores */
export function outcome(scores) {
  if (scores.length === 1)
    return `Score ${Number.isInteger(scores[0]) ? count(scores[0]).replace(/^-/, "−") : brief(scores[0])}`;
  const best = Math.max(...scores);
  const winners = scores.flatMap((score, seat) => (score === best ? [seat] : []));
  if (winners.length === scores.length) return "A draw";
  return winners.length === 1 ? `${player(winners[0])} wins` : `${winners.map(player).join(" and ")} tie`;
}

/** @param {number[]} scores Those that a game gives a position without showing how it ends. */
export const estimate = (scores) => `Valued at ${scores.map(brief).join(", ")}`;
