// A selection rule as people check it: its formula, a column for each term, and one move's sum worked out.

import { html } from "./dom.js";
import { brief, count, fixed, percent, value } from "./format.js";

/** @import {Child} from "./dom.js" */
/** @import {Row, Rule, Terms} from "./types.js" */

/** @typedef {{key: keyof Terms, heading: string, title: string, write: (term: number) => string}} Column */

/** @type {Rule} */
let rule;

/** @param {Rule} shown The rule of the tree that the panels describe from now on. */
export function setRule(shown) {
  rule = shown;
}

export const currentRule = () => rule;

/** Below the root, Gumbel's rule selects as PUCT does. */
const formulaName = () => (rule.name === "Gumbel" ? "PUCT" : rule.name);

/** @param {number} share With three digits, however small it is. */
const fraction = (share) =>
  share > 0 && share < 0.01 ? share.toExponential(2) : fixed(share, share < 0.1 ? 4 : 3);

/** @param {Row[]} rows The columns for the terms that these moves have, in the formula's order. */
export function termColumns(rows) {
  const name = formulaName();
  const prior = name === "PUCT" ? "prior" : "factor";
  /** @type {Column[]} */
  const columns = [
    { key: "laterVisits", heading: "m", title: "Later plays, m", write: (m) => fixed(m, m < 1000 ? 1 : 0) },
    { key: "laterMean", heading: "later", title: "Their mean", write: value },
    { key: "laterShare", heading: "β", title: "Their share, β", write: (share) => fixed(share, 3) },
    { key: "minimax", heading: "minimax", title: "Minimax value", write: value },
    { key: "prior", heading: prior, title: name === "PUCT" ? "Prior" : "Prior's factor", write: fraction },
    { key: "parentVisits", heading: "N", title: "Visits with it legal, N", write: count },
    { key: "draw", heading: "draw", title: "Gumbel draw", write: (draw) => fixed(draw, 3) },
    { key: "sigma", heading: "σ", title: "Rescaled mean, σ", write: (sigma) => fixed(sigma, 3) },
    { key: "policy", heading: "policy", title: "Share of the policy", write: fraction },
    { key: "exploration", heading: "+ explore", title: "Exploration", write: value },
    {
      key: "score",
      heading: name === "Lookahead" ? "= score" : `= ${name}`,
      title: `${name} score`,
      write: value,
    },
  ];
  return columns.filter(
    ({ key }) =>
      (key !== "parentVisits" || rule.movesVary) && rows.some((row) => row.terms?.[key] !== undefined),
  );
}

/** @type {(parts: Record<"mean" | "later" | "β" | "c" | "prior" | "N" | "n", string>, blends: boolean, times: string) => string} */
function sum({ mean, later, β, c, prior, N, n }, blends, times) {
  if (formulaName() === "PUCT") return `${mean} + ${c} × ${prior} × √${N} / (1 + ${n})`;
  if (formulaName() === "Lookahead") {
    const [own, best] = [brief(1 - rule.minimaxShare), brief(rule.minimaxShare)];
    return `${own} × ${mean} + ${best} × ${later} + ${c} × √(ln ${N} / (1 + ${n}))`;
  }
  const exploit = blends ? `(1 − ${β}) × ${mean} + ${β} × ${later}` : mean;
  return `${exploit} + ${c}${rule.hasPriors ? ` × ${prior} × ` : times}√(ln ${N} / ${n})`;
}

/** @param {Row[]} rows The formula by which these moves compete, or null if none does. */
export function formula(rows) {
  const c = rows.find((row) => row.terms?.c !== undefined)?.terms?.c;
  if (c === undefined) return null;
  const prior = formulaName() === "PUCT" ? "prior" : "factor";
  const later = rule.name === "Lookahead" ? "minimax" : "later";
  const parts = { mean: "mean", later, β: "β", c: brief(c), prior, N: "N", n: "n" };
  return sum(parts, rule.name === "RAVE", " ");
}

/** @param {Row} row The formula with this move's numbers in it. */
export function workedSum({ mean, visits, terms }) {
  const { c, score, prior = 1, parentVisits = 0, laterMean, laterShare = 0, minimax } = terms ?? {};
  if (c === undefined || score === undefined || mean === null) return null;
  const parts = {
    mean: value(mean),
    later: value(laterMean ?? minimax ?? 0),
    β: fixed(laterShare, 3),
    c: brief(c),
    prior: fraction(prior),
    N: count(parentVisits),
    n: count(visits),
  };
  return `${sum(parts, laterMean !== undefined, " × ")} = ${value(score)}`;
}

/** @type {(rows: Row[], isRoot: boolean) => Child[]} What a table's terms mean. */
export function explanation(rows, isRoot) {
  const written = formula(rows);
  if (!written) return rows.some((row) => row.terms) ? [roundsExplanation(rows)] : [];
  const N = rows.find((row) => row.terms)?.terms?.parentVisits ?? 0;
  const isPuct = formulaName() === "PUCT";
  const notes = [
    rule.movesVary ? "." : `, with N = ${count(N)}.`,
    rule.shareOfRange !== null &&
      `The constant is ${brief(rule.shareOfRange)} times the range of the scores.`,
    rule.name === "RAVE" &&
      `“Later” is the mean of the m simulations that made the move here or further on, and β = m / (m + n + m n / ${brief(rule.equivalence)}).`,
    rule.name === "RAVE" && rule.hasPriors && "A prior also counts as some of those simulations.",
    rule.name === "Lookahead" &&
      "“Minimax” is the model's value at the end of the best line so far. It is also an untried move's mean.",
    !isPuct && rule.hasPriors && "A factor is √(0.01 + 0.99 × the move's prior / the average prior).",
    isRoot && rule.noise > 0 && `Here ${percent(rule.noise)} of the priors is noise.`,
    isPuct &&
      rows.some((row) => !row.visits) &&
      "An untried move's mean is taken to be the position's, or a little less.",
  ];
  return ["Selection takes the highest ", html("b", {}, written), notes.filter(Boolean).join(" ")];
}

/** @param {Row[]} rows */
function roundsExplanation(rows) {
  const rounds = "Gumbel halves the root's moves in rounds, by draw + ln prior + σ.";
  if (!rows.some((row) => row.terms?.draw !== undefined)) return `${rounds} The draws show after a search.`;
  return `${rounds} σ is the mean, rescaled to start at 0 and to count for more as visits grow. The policy goes by prior × exp σ.`;
}
