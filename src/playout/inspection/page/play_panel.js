// The board on which a person plays against the engine.

import { board, visitShares } from "./board.js";
import { distinct } from "./colors.js";
import { find, findInput, html, onPress, styled, update } from "./dom.js";
import { outcome, percent, player, value } from "./format.js";
import { moveTable, seatName } from "./node_panel.js";
import { CHANCE } from "./types.js";

/** @import {Play, Game, Played, Send} from "./types.js" */

const SAMPLES_OFFERED = 8;
const RECENT_MOVES = 24;
let turn = 0;

/** @param {Send} send */
export function connectBoard(send) {
  onPress(find("#table"), "move", (move) => send("play", { turn, move }));
  find("#typing").onsubmit = (event) => {
    event.preventDefault();
    send("play_typed", { turn, text: findInput("#typed").value });
    findInput("#typed").select();
  };
  // Shapes in a picture are not buttons, so they need the keys that buttons have.
  find("#board").addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    event.target?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
}

/** @type {(play: Play, game: Game, running: boolean) => void} */
export function showPlay(play, game, running) {
  const { root, engineMoves, mover, remark } = play;
  turn = play.turn;
  const { position } = root;
  const isYours = mover !== null && !engineMoves;
  const shares = findInput("#heat").checked ? visitShares(root) : [];
  const activity = engineMoves ? (running ? "the engine is thinking" : "the engine is paused") : "your move";
  if (mover === null)
    update(find("#turn"), `Game over: ${position.scores ? outcome(position.scores) : remark}`);
  else if (game.players === 1) update(find("#turn"), activity[0].toUpperCase() + activity.slice(1));
  else update(find("#turn"), seatName(mover), `: ${activity}`);
  find("#table").dataset.turn = mover === null ? "over" : engineMoves ? "engine" : "yours";
  update(find("#board"), board(position, { shares, labels: true, playable: isYours }));

  // Samples change places as the search goes on, so they are played by their ids, and listed by name.
  const samples = root.children.slice(0, SAMPLES_OFFERED).toSorted((a, b) => a.name.localeCompare(b.name));
  const offers = play.sampled
    ? samples.map(({ id, name, visits }) => ({
        move: id,
        name,
        share: findInput("#heat").checked ? visits : 0,
      }))
    : position.moves.flatMap(({ name, area }, move) =>
        area ? [] : [{ move, name, share: shares[move] ?? 0 }],
      );
  const most = Math.max(...shares, ...offers.map((offer) => offer.share), 1e-9);
  const buttons = offers.map(({ move, name, share }) => {
    const button = html(
      "button",
      isYours ? { "data-move": move, "aria-label": `Play ${name}` } : { disabled: "" },
      name,
    );
    const heat = Math.round((55 * share) / most);
    return styled(button, `background: color-mix(in srgb, var(--exploit) ${heat}%, transparent)`);
  });
  update(find("#move-buttons"), ...(mover === null ? [] : buttons));
  find("#typing").hidden = !(play.sampled && isYours);
  showHistory(play, game);
}

/** @type {(play: Play, game: Game) => void} */
function showHistory({ log, logLength, hasLuck, canUndo, remark, root }, game) {
  const since = Math.max(
    log.findLastIndex((entry) => entry.yours),
    log.length - RECENT_MOVES,
    0,
  );
  update(find("#recent"), ...(hasLuck ? played(log.slice(since), game) : []), root.position.over && remark);
  const { name, verdict } = log.findLast((entry) => entry.verdict) ?? {};
  let reason = "";
  if (verdict) reason = `${percent(verdict.share)} of its visits, mean ${value(verdict.mean)}`;
  if (verdict?.way === "joint") reason = `drawn from its mix, in which it had ${percent(verdict.share)}`;
  if (verdict && verdict.proven !== null) reason = `proven to be worth ${value(verdict.proven)}`;
  const secrecy = game.hidden
    ? "The tree is a search with what you can see. The engine's own stays hidden."
    : "";
  find("#verdict").textContent = reason ? `The engine played ${name}: ${reason}.` : secrecy;
  const rivals = verdict?.rivals.map((row, rank) => ({ ...row, id: -1 - rank })) ?? [];
  const chosen = rivals.find((row) => row.name === name)?.id ?? 0;
  update(find("#reasons"), verdict ? moveTable(rivals, chosen, "visits", verdict.way) : null);
  update(
    find("#log"),
    ...(log.length ? [`Moves: ${logLength > log.length ? "… " : ""}`, ...played(log, game)] : []),
  );
  findInput("#undo").disabled = !canUndo;
}

/** @type {(entries: Played[], game: Game) => (HTMLElement | string)[]} Underlined in their players' colours. */
function played(entries, { players }) {
  return entries.flatMap(({ name, player: seat }, index) => {
    const isOutcome = seat === CHANCE;
    const word = html(
      "span",
      isOutcome ? { class: "outcome", title: "Chance" } : { title: player(seat) },
      name,
    );
    if (!isOutcome && players > 1) styled(word, `border-color: ${distinct(seat)}`);
    return index ? [" ", word] : [word];
  });
}
