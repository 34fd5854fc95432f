// The board on which a person plays against the engine.

import { board, visitShares } from "./board.js";
import { find, findInput, html, onPress, styled, update } from "./dom.js";
import { outcome, percent, value } from "./format.js";
import { moveTable, seatName } from "./node_panel.js";

/** @import {Duel, Send} from "./types.js" */

let turn = 0;

/** @param {Send} send */
export function connectBoard(send) {
  onPress(find("#table"), "move", (move) => send("play", { turn, move }));
  // Shapes in a picture are not buttons, so they need the keys that buttons have.
  find("#board").addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    event.target?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
}

/** @type {(duel: Duel, running: boolean) => void} */
export function showDuel({ root, engineMoves, log, turn: latest }, running) {
  turn = latest;
  const { position } = root;
  const shares = findInput("#heat").checked ? visitShares(root) : [];
  const activity = engineMoves ? (running ? "the engine is thinking" : "the engine is paused") : "your move";
  if (position.scores) update(find("#turn"), `Game over: ${outcome(position.scores)}`);
  else update(find("#turn"), seatName(position.player ?? 0), `: ${activity}`);
  find("#table").dataset.turn = position.scores ? "over" : engineMoves ? "engine" : "yours";
  update(find("#board"), board(position, { shares, labels: true, playable: !engineMoves }));

  const most = Math.max(...shares, 1e-9);
  const buttons = position.moves.map(({ name, area }, index) => {
    if (area) return null;
    const button = html("button", engineMoves ? { disabled: "" } : { "data-move": index }, name);
    const heat = Math.round((55 * (shares[index] ?? 0)) / most);
    return styled(button, `background: color-mix(in srgb, var(--exploit) ${heat}%, transparent)`);
  });
  update(find("#move-buttons"), ...buttons);

  const { name, verdict } = log.findLast((entry) => entry.verdict) ?? {};
  const reason =
    verdict &&
    (verdict.proven === null
      ? `${percent(verdict.share)} of its visits, mean ${value(verdict.mean)}`
      : `proven to be worth ${value(verdict.proven)}`);
  find("#verdict").textContent = reason ? `The engine played ${name}: ${reason}.` : "";
  const rivals = verdict?.rivals.map((row, rank) => ({ ...row, id: -1 - rank }));
  update(find("#reasons"), rivals ? moveTable(rivals, -1, "visits") : null);
  find("#log").textContent = log.length ? `Moves: ${log.map((entry) => entry.name).join(" ")}` : "";
  findInput("#undo").disabled = !log.length;
}
