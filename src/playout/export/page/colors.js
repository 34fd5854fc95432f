// Colours that stay apart under colour blindness: viridis for means, Okabe and Ito's for seats and series.

import { player } from "./format.js";

/** @import {Range} from "./types.js" */

const VIRIDIS = [
  [68, 1, 84],
  [71, 45, 123],
  [59, 82, 139],
  [44, 114, 142],
  [33, 145, 140],
  [40, 174, 128],
  [94, 201, 98],
  [173, 220, 48],
  [253, 231, 37],
];
const GREY = [135, 143, 165];

/** @param {number} greyness Mixed in for edges, whose ends would otherwise vanish in one theme or the other. */
function shades(greyness) {
  return Array.from({ length: 101 }, (_, step) => {
    // Most means lie near the middle of the range, so the colours change fastest there.
    const spread = 0.5 + Math.tanh(3.2 * (step / 100 - 0.5)) / Math.tanh(1.6) / 2;
    const at = (0.06 + 0.93 * spread) * (VIRIDIS.length - 1);
    const [from, to] = VIRIDIS.slice(Math.floor(at));
    const color = from.map((part, index) => part + (to[index] - part) * (at % 1));
    return `rgb(${color.map((part, index) => Math.round(part + (GREY[index] - part) * greyness)).join(" ")})`;
  });
}

const [SHADES, EDGE_SHADES] = [shades(0), shades(0.3)];
const DISTINCT = ["#e69f00", "#3a9ad9", "#009e73", "#cc79a7", "#d55e00", "#f0e442"];

export const RAMP = `linear-gradient(to right, ${SHADES.join(", ")})`;

/** @param {number} index */
export const distinct = (index) => DISTINCT[index % DISTINCT.length];

/** @param {number} seat A seat that is named for a colour has that colour. */
export const seatColor = (seat) => ({ Black: "#000", White: "#fff" })[player(seat)] ?? distinct(seat);

/** @type {(score: number, range: Range) => number} A score as a win rate: 0 at the lowest, 1 at the highest. */
export const rate = (score, [low, high]) =>
  high > low ? Math.min(Math.max((score - low) / (high - low), 0), 1) : 0.5;

/** @param {number} winRate */
export const shade = (winRate, isEdge = false) => (isEdge ? EDGE_SHADES : SHADES)[Math.round(100 * winRate)];

/** The style sheet's colours, for the canvas. */
export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const [paper, ink, muted, rule, accent, trace, outline] = [
    "paper",
    "ink",
    "muted",
    "rule",
    "accent",
    "trace",
    "outline",
  ].map((name) => style.getPropertyValue(`--${name}`));
  return { paper, ink, muted, rule, accent, trace, outline };
}

/** @typedef {ReturnType<typeof readTheme>} Theme */
