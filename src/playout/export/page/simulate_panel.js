// The phase Simulate: the playout, and where each score that will be backed up came from.

import { board } from "./board.js";
import { html } from "./dom.js";
import { estimate, outcome, percent, player, points } from "./format.js";
import { currentRule } from "./formula.js";
import { scoreList } from "./node_panel.js";
import { table } from "./table.js";

/** @import {Child} from "./dom.js" */
/** @import {Blend, Discounted, Simulation} from "./types.js" */

/** @param {Simulation} simulation A win is named only if the game's own result is all that counts. */
export const result = ({ ending, scores, blend, discounted }) =>
  ending === "over" && !blend?.modelled && !discounted ? outcome(scores) : estimate(scores);

/** @type {(simulation: Simulation, shown: number) => Child[]} `shown` moves of the playout have been played. */
export function simulate(simulation, shown) {
  const { boards, playout, playoutLength, scores, blend, discounted, ending } = simulation;
  const names = playout.slice(0, shown);
  if (shown && shown === playout.length && playoutLength > shown) names.splice(-1, 0, "…");
  const isDone = shown === boards.length - 1;
  return [
    html("p", {}, introduction(simulation)),
    html(
      "div",
      { class: "beside" },
      board(boards[shown]),
      html(
        "div",
        {},
        isDone && html("h2", {}, result(simulation)),
        isDone && scores.length > 1 && scoreList(scores),
      ),
    ),
    html("p", { class: "note", id: "playout" }, names.join(" ")),
    isDone && blend && blendTable(blend, scores),
    isDone && discounted && discountedSum(discounted, scores, ending === "valued"),
  ];
}

/** @param {Simulation} simulation */
function introduction(simulation) {
  const { playout, playoutLength, blend, guessed, isCycle } = simulation;
  return [
    blend && modelsPart(blend, isCycle),
    blend?.playoutShare !== 0 && gamesPart(simulation),
    isCycle && "In a cycle, the position's value so far may count as well.",
    playoutLength > 0 &&
      !playout.length &&
      "They cannot be shown: the game does not draw from self.rng, or the search holds a belief.",
    guessed && "What is hidden is this simulation's guess.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Simulation} simulation */
function gamesPart({ ending, playoutLength }) {
  if (ending === "proven") return "The position's value is proven, so that counts, and nothing is played.";
  if (ending === "valued") return "The game values this position with its own rollout or evaluate.";
  if (ending === "unseen") return "A playout from here counts too.";
  if (ending === "either") return "Play random moves, if any are left before the end or the horizon.";
  if (playoutLength)
    return `Play random moves to the ${ending === "over" ? "end" : "horizon"}. None of them joins the tree.`;
  return ending === "over"
    ? "The game is over already, so its result counts."
    : "This is the horizon, so the score so far counts.";
}

/** @type {(blend: Blend, isCycle: boolean) => string} */
function modelsPart({ name, playoutShare, modelled }, isCycle) {
  if (playoutShare === 1 && !modelled) return `${name} gives only the priors.`;
  if (!modelled && !isCycle) return `${name} is not asked, since luck ends the game first.`;
  return currentRule().name === "Lookahead"
    ? `${name} values every move here. The best of them counts, or at chance their expectation.`
    : `${name} values this position.`;
}

/** @type {(blend: Blend, scores: number[]) => Child} */
function blendTable({ playoutShare, modelled, played }, scores) {
  if (!modelled || !played) return null;
  /** @type {(source: string, share: number, values: number[]) => HTMLElement} */
  const row = (source, share, values) =>
    html("tr", {}, ...[source, percent(share), ...values.map(points)].map((cell) => html("td", {}, cell)));
  return table(
    ["source", "share", ...scores.map((_, seat) => player(seat))],
    [row("model", 1 - playoutShare, modelled), row("game", playoutShare, played), row("blend", 1, scores)],
  );
}

/** @type {(discounted: Discounted, scores: number[], isEstimated: boolean) => Child} */
function discountedSum({ seat, discount, terms, hasMore, rest }, scores, isEstimated) {
  const parts = terms.map(([reward, power]) =>
    power ? [`${points(reward)} × ${discount}`, html("sup", {}, String(power))] : [points(reward)],
  );
  const later = [hasMore && "later rewards", isEstimated && "the estimate"].filter(Boolean).join(" and ");
  if (later || !parts.length) parts.push([later ? `${points(rest)} from ${later}` : "0"]);
  return html(
    "p",
    { id: "discounted" },
    `${scores.length > 1 ? `${player(seat)}'s rewards` : "Rewards"} are discounted by their steps from the root: `,
    ...parts.flatMap((part, place) => (place ? [" + ", ...part] : part)),
    ` = ${points(scores[seat])}`,
  );
}
