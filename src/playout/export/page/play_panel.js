// The board on which a person plays against the engine.

import { board, visitShares } from "./board.js";
import { find, findInput, html, styled, update } from "./dom.js";
import { outcome, player } from "./format.js";
import { scoreList, seatName } from "./node_panel.js";
import { connectLog, playsEverySeat, showLog } from "./play_log.js";

/** @import {Game, Play, Send} from "./types.js" */

const SAMPLES_OFFERED = 8;
const DIRECTION = /^(up|down|left|right)$/i;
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
  connectLog(send);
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
  hasEverySeat = playsEverySeat(play, game);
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
  showLog(play, game);
  restoreFocus(play);
}
