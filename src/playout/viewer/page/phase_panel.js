// Explains the phase of the simulation that is being shown, with the numbers that the engine used.

import { board } from "./board.js";
import { find, html, prefersStillness, update } from "./dom.js";
import { brief, count, counted, estimate, outcome, player, signed, value } from "./format.js";
import { moveTable, seatName, table } from "./node_panel.js";
import { SIMULATE } from "./types.js";

/** @import {Child} from "./dom.js" */
/** @import {Lane, Simulation} from "./types.js" */

const REPLAY_MS = { running: 300, paused: 2400, longestMove: 300 };
const replay = { of: "", began: 0, timer: 0 };

/** @type {(lane: Lane, players: number, running: boolean) => void} */
export function showPhase(lane, players, running) {
  const { phase, simulation } = lane;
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
    const name = `${lane.simulations} ${lane.path}`;
    if (replay.of !== name) Object.assign(replay, { of: name, began: performance.now() });
    const pace = Math.min(
      (running ? REPLAY_MS.running : REPLAY_MS.paused) / (last || 1),
      REPLAY_MS.longestMove,
    );
    shown = Math.min(Math.floor((performance.now() - replay.began) / pace), last);
    if (shown < last) replay.timer = setTimeout(() => showPhase(lane, players, running), pace);
  }
  const parts = [
    () => select(simulation, players, lane.c ?? 0),
    () => expand(simulation),
    () => simulate(simulation, shown),
    () => backUp(simulation, players),
  ];
  update(panel, ...parts[phase]());
}

/** @type {(simulation: Simulation, players: number, c: number) => Child[]} */
function select({ steps, guided }, players, c) {
  const compared = steps.filter((step) => step.before[1] > 0);
  const ending = compared.length < steps.length ? "has an untried move" : "ends the game";
  const end = compared.length ? `After ${compared[compared.length - 1].name}, the position` : "The root";
  return [
    html("p", {}, "Follow the highest ", html("b", {}, `mean + ${brief(c)} √(ln N / n)`), "."),
    guided &&
      html("p", { class: "note" }, "This game's priors also scale exploration. The tables leave that out."),
    ...compared.flatMap((step) => [
      html(
        "p",
        { class: "note" },
        players > 1 ? seatName(step.chooser) : "It",
        " takes ",
        html("b", {}, step.name),
        `, with N = ${count(step.parentVisits)}`,
      ),
      moveTable(step.rivals, step.id, "score"),
    ]),
    html("p", { class: "note" }, `${end} ${ending}, so selection stops there.`),
  ];
}

/** @type {(simulation: Simulation) => Child[]} */
function expand({ steps, boards, guided }) {
  const { name, before, tried } = steps[steps.length - 1];
  const others = tried
    ? `${counted(tried, "other move")} from its parent ${tried === 1 ? "has" : "have"} a node already.`
    : "It is its parent's first child.";
  const words = before[1]
    ? ["The game is over after ", html("b", {}, name), ", so there is no node to add."]
    : [
        "Add a node for ",
        html("b", {}, name),
        `, ${guided ? "picked by its prior" : "drawn at random"} from the untried moves. ${others}`,
      ];
  return [html("div", { class: "beside" }, board(boards[0]), html("p", {}, ...words))];
}

/** @type {(simulation: Simulation, shown: number) => Child[]} */
function simulate({ boards, playout, playoutLength, scores }, shown) {
  const names = playout.slice(0, shown);
  if (shown === playout.length && playoutLength > shown) names.splice(-1, 0, "…");
  const results = scores.flatMap((score, seat) => [
    html("dt", {}, seatName(seat)),
    html("dd", { "data-score": seat }, signed(score)),
  ]);
  const isOver = shown === boards.length - 1;
  const isPlayedOut = boards[boards.length - 1].scores !== null;
  let intro = "Play random moves to the end. None of them joins the tree.";
  if (!playoutLength) intro = "The game is over already, so its result counts.";
  if (!isPlayedOut) intro = "The game values this position with its own rollout or evaluate.";
  return [
    html("p", {}, intro),
    html(
      "div",
      { class: "beside" },
      board(boards[shown]),
      html(
        "div",
        {},
        isOver && html("h2", {}, isPlayedOut ? outcome(scores) : estimate(scores)),
        isOver && scores.length > 1 && html("dl", {}, ...results),
      ),
    ),
    html("p", { class: "note", id: "playout" }, names.join(" ")),
  ];
}

/** @type {(simulation: Simulation, players: number) => Child[]} */
function backUp({ steps, scores }, players) {
  const rows = steps
    .toReversed()
    .map(({ id, name, chooser, before, after }) =>
      html(
        "tr",
        { "data-node": id },
        html("td", {}, html("button", { class: "link" }, name)),
        html(
          "td",
          { title: player(chooser) },
          players > 1 && seatName(chooser),
          ` ${signed(scores[chooser])}`,
        ),
        html("td", {}, `${brief(before[0])} / ${count(before[1])}`),
        html("td", {}, html("b", {}, `${brief(after[0])} / ${count(after[1])}`)),
        html("td", {}, value(after[0] / after[1])),
      ),
    );
  const whose = players > 1 ? "the score of the player who chose it" : "the score";
  return [
    html("p", {}, `On the way up, each move's total / visits gains ${whose}, and one visit.`),
    table(["move", "score", "before", "after", "mean"], rows),
  ];
}
