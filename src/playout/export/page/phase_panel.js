// Explains the phase of the simulation that is being shown, with the numbers that the engine used.

import { board } from "./board.js";
import { find, html, prefersStillness, update } from "./dom.js";
import { count, counted, odds, player, sumOf, value } from "./format.js";
import { currentRule, formula } from "./formula.js";
import { moveTable } from "./move_table.js";
import { seatDot, seatName } from "./node_panel.js";
import { simulate } from "./simulate_panel.js";
import { nameCell, table } from "./table.js";
import { isLuck, SIMULATE } from "./types.js";

/** @import {Child} from "./dom.js" */
/** @import {Pane, Simulation, Step} from "./types.js" */

const REPLAY_MS = { running: 300, paused: 2400, longestMove: 300 };
const DRAWN_RIVALS_SHOWN = 6;
const STOPS = {
  over: "ends the game",
  horizon: "lies at the horizon",
  either: "ends the game or lies at the horizon",
  proven: "is proven",
  modelled: "has been dropped from the tree, and is valued anew",
  cycle: "is one that the path has passed already",
};
const replay = { of: "", began: 0, timer: 0 };

/** @type {(pane: Pane, players: number, running: boolean) => void} */
export function showPhase(pane, players, running) {
  const { phase, simulation } = pane;
  const panel = find("#phase");
  clearTimeout(replay.timer);
  [...find("#phase-names").children].forEach((item, index) => {
    item.setAttribute("aria-current", index === phase ? "step" : "false");
  });
  if (phase === null || !simulation) {
    delete panel.dataset.phase;
    update(panel, html("p", { class: "note" }, "Press Next phase to follow one simulation."));
    return;
  }
  panel.dataset.phase = String(phase);
  const last = simulation.boards.length - 1;
  let shown = last;
  if (phase === SIMULATE && !prefersStillness()) {
    const name = `${pane.simulations} ${pane.path}`;
    if (replay.of !== name) Object.assign(replay, { of: name, began: performance.now() });
    const pace = Math.min(
      (running ? REPLAY_MS.running : REPLAY_MS.paused) / (last || 1),
      REPLAY_MS.longestMove,
    );
    shown = Math.min(Math.floor((performance.now() - replay.began) / pace), last);
    if (shown < last) replay.timer = setTimeout(() => showPhase(pane, players, running), pace);
  }
  const parts = [
    () => select(simulation, players),
    () => expand(simulation),
    () => simulate(simulation, shown),
    () => backUp(simulation, players),
  ];
  update(panel, ...parts[phase]());
}

/** @type {(simulation: Simulation, players: number) => Child[]} */
function select(simulation, players) {
  const { steps, redrawn, guessed } = simulation;
  const last = steps[steps.length - 1];
  const adds = addsNode(last);
  const taken = adds ? steps.slice(0, -1) : steps;
  const written = formula(steps.flatMap((step) => step.rivals));
  const previous = taken.findLast((step) => step.id > 0);
  let reason = STOPS[stopOf(simulation)];
  if (adds) reason = isLuck(last.way) || last.way === "reply" ? "leads somewhere new" : "has an untried move";
  if (adds && last.way === "choice" && weighsUntried())
    reason = "has an untried move that outscores the rest";
  const draws = currentRule().name === "AdaptiveBranching";
  if (adds && last.way === "sample")
    reason = draws ? "has drawn a new sample ahead of its moves" : "has had visits enough for another sample";
  const end = previous ? `After ${previous.name}, the position` : "The root";
  const note = (/** @type {string} */ text) => html("p", { class: "note" }, text);
  return [
    guessed && html("p", {}, "First guess at what is hidden, by the game's resample."),
    draws && html("p", {}, "Draw a score for a new sample and for each move, and follow the highest."),
    written && html("p", {}, "Follow the highest ", html("b", {}, written), "."),
    redrawn &&
      taken.some((step) => step.way === "choice") &&
      note(
        "Only the moves that are legal this time compete, and a move's N counts the visits at which it was.",
      ),
    ...taken.flatMap((step) => [
      html("p", { class: "note" }, ...describeStep(step, players, redrawn)),
      step.rivals.length > 0 && moveTable(listed(step), step.id, step.byScore ? "score" : "visits", step.way),
    ]),
    note(`${end} ${reason}, so selection stops there.`),
  ];
}

/** @type {(simulation: Simulation) => keyof typeof STOPS} Why a path ends, if it adds no node. */
function stopOf({ ending, boards, isCycle, blend }) {
  if (isCycle) return "cycle";
  if (blend) return "modelled";
  if (ending === "proven" || ending === "either") return ending;
  return ending === "over" || boards[0].over ? "over" : "horizon";
}

/** UCT tries every move once before it compares any. */
const weighsUntried = () => currentRule().name !== "UCT";

/** @param {Step} step Where nothing is compared, a few rivals are enough to show the odds. */
const listed = ({ rivals, id, byScore }) =>
  rivals.filter((row, rank) => byScore || rank < DRAWN_RIVALS_SHOWN || row.id === id);

/** @param {Step} step The last of a path. A part of a joint move is last only if the game ends there. */
const addsNode = ({ before, way }) => !before[1] && way !== "joint";

/** @type {(step: Step, players: number, redrawn: boolean) => Child[]} */
function describeStep(
  { way, name, chooser, parentVisits, byScore, isOutscored, odds: chance },
  players,
  redrawn,
) {
  const [who, what] = [players > 1 ? seatName(chooser) : "It", html("b", {}, name)];
  if (way === "chance")
    return ["Chance draws ", what, chance === null ? "" : `, whose odds are ${odds(chance)}`];
  if (way === "draw") return ["The game's own luck leads to ", what];
  if (way === "rival") return [who, " takes ", what, ", going by what that player alone knows"];
  if (way === "joint") return [who, " draws ", what, " by regret matching, without seeing the others"];
  if (way === "reply") return ["The joint move goes on under ", what];
  if (currentRule().name === "AdaptiveBranching") return [who, " follows ", what, ", which drew the highest"];
  if (way === "sample" && !byScore) return [who, " samples ", what, " once more"];
  if (isOutscored)
    return [who, " goes back to ", what, " whatever its score, since it has had so few visits"];
  return [who, " takes ", what, redrawn && way === "choice" ? "" : `, with N = ${count(parentVisits)}`];
}

/** @type {(simulation: Simulation) => Child[]} */
function expand(simulation) {
  const { steps, boards } = simulation;
  const pick = weighsUntried()
    ? "the most promising of"
    : currentRule().hasPriors
      ? "picked by its prior from"
      : "drawn at random from";
  const last = steps[steps.length - 1];
  const { name, tried, way } = last;
  const noun = isLuck(way) ? "other outcome" : "other move";
  const others = tried
    ? `${counted(tried, noun)} from its parent ${tried === 1 ? "has" : "have"} a node already.`
    : "It is its parent's first child.";
  const origin = {
    choice: `${pick} the untried moves`,
    sample: "a new sample from the game",
    rival: "which another player has chosen",
    chance: `which chance has drawn${last.odds === null ? "" : ` at odds of ${odds(last.odds)}`}`,
    draw: "which the game's own luck has led to",
    joint: "",
    reply: "which completes a new joint move",
  }[way];
  const words = addsNode(last)
    ? ["Add a node for ", html("b", {}, name), `, ${origin}. ${others}`]
    : [
        "After ",
        html("b", {}, way === "joint" ? "this joint move" : name),
        `, the position ${STOPS[stopOf(simulation)]}, so there is no node to add.`,
      ];
  return [html("div", { class: "beside" }, board(boards[0]), html("p", {}, ...words))];
}

/** @type {(simulation: Simulation, players: number) => Child[]} */
function backUp({ steps, scores }, players) {
  const { revalues } = currentRule();
  const rows = steps.toReversed().map(({ id, name, chooser, before, after }) => {
    const [from, gain, to] = sumOf(before[0], after[0], scores[chooser]);
    return html(
      "tr",
      id > 0 ? { "data-node": id } : {},
      nameCell(id, name),
      html("td", {}, players > 1 && seatDot(chooser), !revalues && gain),
      html("td", {}, `${from} / ${count(before[1])}`),
      html("td", {}, html("b", {}, `${to} / ${count(after[1])}`)),
      html("td", {}, value(after[0] / after[1])),
    );
  });
  const whose = players > 1 ? "the score of the player who chose it" : "the score";
  const outcomes =
    players > 1 && steps.some((step) => step.way === "chance") ? ` An outcome gains ${player(0)}'s.` : "";
  const adding = `On the way up, each move's total / visits gains ${whose}, and one visit.${outcomes}`;
  const revaluing =
    "On the way up, each move gains a visit, and its mean follows the new value of the position below it. " +
    "So proofs and what other routes have learned count too, and a total may change by more than the score.";
  const minimax = " Each also takes the minimax value of the position below it.";
  return [
    html("p", {}, revalues ? revaluing : adding, currentRule().name === "Lookahead" && minimax),
    table(["move", revalues ? "" : "score", "before", "after", "mean"], rows),
  ];
}
