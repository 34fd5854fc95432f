// The board on which a person plays against the engine.

import { board, visitShares } from "./board.js";
import { seatColor } from "./colors.js";
import { find, findInput, html, onPress, styled, update } from "./dom.js";
import { count, outcome, percent, player, value } from "./format.js";
import { moveTable } from "./move_table.js";
import { scoreList, seatName } from "./node_panel.js";
import { CHANCE, EVERY_SEAT } from "./types.js";

/** @import {Game, Play, Played, Send} from "./types.js" */

const SAMPLES_OFFERED = 8;
const RECENT_MOVES = 24;
const DIRECTION = /^(up|down|left|right)$/i;
const STEPS = { "#first": -(2 ** 53), "#earlier": -1, "#later": 1, "#last": 2 ** 53 };
/** @type {Play | null} */
let shown = null;
let hasEverySeat = false;
let isMoveUnanswered = false;
/** @type {{turn: number, name: string, index: number} | null} The move that was made with the keyboard. */
let focused = null;

/** Whether the arrow keys are moves. */
export const hasDirections = () =>
  document.body.dataset.mode === "play" &&
  !!shown?.root.position.moves.some(({ name }) => DIRECTION.test(name));

const moveControls = () => [
  .../** @type {NodeListOf<HTMLElement>} */ (find("#table").querySelectorAll("[data-move]")),
];

/** @param {Send} send */
export function connectBoard(send) {
  let answered = -1; // the latest turn for which a move has been sent
  find("#table").addEventListener("click", ({ target, detail }) => {
    const index = moveControls().findIndex((control) => target instanceof Node && control.contains(target));
    if (!shown || index < 0) return;
    const { turn, sampled } = shown;
    const { move, name = "" } = moveControls()[index].dataset;
    focused = detail ? null : { turn, name, index };
    // A click can come before the board shows the last move. It counts only if the person plays every side,
    // and is then sent by name, since the next position numbers its moves differently.
    if (isMoveUnanswered && hasEverySeat && !sampled) send("play_named", { name });
    else if (!isMoveUnanswered || answered !== turn) send("play", { turn, move: Number(move) });
    [answered, isMoveUnanswered] = [turn, true];
  });
  find("#typing").onsubmit = (event) => {
    event.preventDefault();
    const turn = shown?.turn ?? 0;
    send("play_typed", { turn, text: findInput("#typed").value });
    findInput("#typed").select();
    focused = { turn, name: "", index: -1 };
  };
  // Shapes in a picture are not buttons, so they need the keys that buttons have.
  find("#board").addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    event.target?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
  onPress(find("#log"), "ply", (ply) => send("review", { ply }));
  for (const [button, plies] of Object.entries(STEPS))
    find(button).onclick = () => send("review_by", { plies });
}

/**
 * The move buttons vanish during the engine's turn. Afterwards the focus returns to the same move, or a neighbour.
 * @param {Play} play
 */
function restoreFocus({ turn, personMoves, mover }) {
  if (!focused || focused.turn === turn) return;
  const { name, index } = focused;
  const controls = moveControls();
  const same = controls.find((control) => control.dataset.name === name);
  const next = index < 0 ? find("#typed") : (same ?? controls[index] ?? controls.at(-1));
  const here = document.activeElement;
  const hasMovedOn =
    here !== document.body && !here?.matches("#turn, #table [data-move], #move-buttons *, #typed");
  if (!hasMovedOn) ((personMoves && next) || find("#turn")).focus({ preventScroll: true });
  if (hasMovedOn || personMoves || mover === null) focused = null;
}

/** @type {(play: Play, game: Game, running: boolean) => void} */
function showTurn({ root, personMoves, engineMoves, mover, resigned }, { players }, running) {
  const { scores } = root.position;
  let activity = personMoves ? "your move" : "to move";
  if (engineMoves) activity = running ? "the engine is thinking" : "the engine is paused";
  if (resigned !== null) update(find("#turn"), `Game over: ${player(resigned)} resigns`);
  else if (mover === null) update(find("#turn"), scores ? `Game over: ${outcome(scores)}` : "Game over");
  else if (players === 1) update(find("#turn"), activity[0].toUpperCase() + activity.slice(1));
  else update(find("#turn"), seatName(mover), `: ${activity}`);
  update(find("#scores"), scores !== null && players > 1 && scoreList(scores));
  find("#table").dataset.turn = mover === null ? "over" : personMoves ? "yours" : "engine";
}

/** @type {(play: Play, game: Game, running: boolean) => void} */
export function showPlay(play, game, running) {
  const { root, mover, personMoves: isYours } = play;
  const { position } = root;
  shown = play;
  isMoveUnanswered &&= document.body.ariaBusy === "true";
  hasEverySeat = game.players === 1 || play.seat === EVERY_SEAT;
  const shares = findInput("#heat").checked ? visitShares(root) : [];
  showTurn(play, game, running);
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
      isYours ? { "data-move": move, "data-name": name, "aria-label": `Play ${name}` } : { disabled: "" },
      name,
    );
    const heat = Math.round((55 * share) / most);
    return styled(button, `background: color-mix(in srgb, var(--exploit) ${heat}%, transparent)`);
  });
  update(find("#move-buttons"), ...(mover === null ? [] : buttons));
  find("#typing").hidden = !(play.sampled && isYours);
  showLatest(play, game);
  showLog(play, game);
  restoreFocus(play);
}

/** @type {(play: Play, game: Game) => void} */
function showLatest({ log: whole, ply, hasLuck, remark, note, root }, game) {
  const log = whole.filter((entry) => entry.ply <= ply);
  const own = log.findLast((entry) => entry.yours);
  const since = Math.max(
    log.findIndex((entry) => entry.ply === own?.ply),
    log.length - RECENT_MOVES,
    0,
  );
  update(
    find("#recent"),
    ...(hasLuck ? played(log.slice(since), game, null) : []),
    root.position.over && remark,
  );
  update(find("#record"), note);
  const { name, verdict } = log.findLast((entry) => entry.verdict) ?? {};
  let reason = "";
  if (verdict) reason = `${percent(verdict.share)} of its visits, mean ${value(verdict.mean)}`;
  if (verdict?.way === "joint") reason = `drawn from its mix, in which it had ${percent(verdict.share)}`;
  if (verdict && verdict.proven !== null) reason = `proven to be worth ${value(verdict.proven)}`;
  if (verdict?.instead)
    reason = `by the customs of ending a game, in place of its search's ${verdict.instead}`;
  const secrecy = game.hidden
    ? "The tree is a search with what you can see. The engine's own stays hidden."
    : "";
  find("#verdict").textContent = reason ? `The engine played ${name}: ${reason}.` : secrecy;
  const rivals = verdict?.rivals.map((row, rank) => ({ ...row, id: -1 - rank })) ?? [];
  const chosen = rivals.find((row) => row.name === name)?.id ?? 0;
  update(find("#reasons"), verdict ? moveTable(rivals, chosen, "visits", verdict.way) : null);
}

/** @type {(play: Play, game: Game) => void} */
function showLog({ log, logStart, logLength, ply, lastPly, canUndo, canResign }, game) {
  const list = [
    `Moves: ${logStart ? "… " : ""}`,
    ...played(log, game, ply),
    logStart + log.length < logLength && " …",
  ];
  update(find("#log"), ...(log.length ? list : []));
  find("#stepper").hidden = lastPly === 0;
  update(find("#ply"), `Move ${count(ply)} of ${count(lastPly)}`);
  // Not `disabled`, which would drop a key that is pressed before the next frame.
  for (const [button, plies] of Object.entries(STEPS))
    find(button).ariaDisabled = String(ply === (plies < 0 ? 0 : lastPly));
  find("#undo").ariaDisabled = String(!canUndo);
  find("#resign").hidden = game.players !== 2;
  findInput("#resign").disabled = !canResign;
}

/**
 * Moves, underlined in their players' colours. If `current`, the ply on the board, is given, each links to its ply.
 * Otherwise each says who made it.
 * @type {(entries: Played[], game: Game, current: number | null) => (HTMLElement | string)[]}
 */
function played(entries, { players }, current) {
  return entries.flatMap(({ name, player: seat, yours, ply }, index) => {
    const isOutcome = seat === CHANCE;
    const word = html("span", { title: isOutcome ? "Chance" : player(seat) }, name);
    word.classList.toggle("outcome", isOutcome);
    if (current !== null) {
      word.dataset.ply = String(ply);
      word.classList.toggle("later", ply > current);
      word.classList.toggle("current", ply === current);
    }
    if (!isOutcome && players > 1) styled(word, `border-color: ${seatColor(seat)}`);
    const isSigned = current === null && !isOutcome && players > 1;
    const lead = isSigned
      ? `${index ? " · " : ""}${yours && !hasEverySeat ? "You" : player(seat)}: `
      : index
        ? " "
        : "";
    return lead ? [lead, word] : [word];
  });
}
