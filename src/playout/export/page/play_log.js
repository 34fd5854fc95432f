// Below the board in Play: the latest moves, why the engine made its own, and the whole game to step through.

import { seatColor } from "./colors.js";
import { find, findInput, html, onPress, styled, update } from "./dom.js";
import { count, percent, player, value } from "./format.js";
import { moveTable } from "./move_table.js";
import { CHANCE, EVERY_SEAT } from "./types.js";

/** @import {Game, Play, Played, Send, Verdict} from "./types.js" */

const RECENT_MOVES = 24;
const STEPS = { "#first": -(2 ** 53), "#earlier": -1, "#later": 1, "#last": 2 ** 53 };

/** @type {(play: Play, game: Game) => boolean} */
export const playsEverySeat = ({ seat }, { players }) => players === 1 || seat === EVERY_SEAT;

/** @param {Send} send */
export function connectLog(send) {
  onPress(find("#log"), "ply", (ply) => send("review", { ply }));
  for (const [button, plies] of Object.entries(STEPS))
    find(button).onclick = () => send("review_by", { plies });
}

/** @type {(play: Play, game: Game) => void} */
export function showLog(play, game) {
  const past = play.log.filter((entry) => entry.ply <= play.ply);
  update(
    find("#recent"),
    ...(play.hasLuck ? recentMoves(past, play, game) : []),
    play.root.position.over && play.remark,
  );
  update(find("#record"), play.note);
  showVerdict(past, game);
  showAllMoves(play, game);
}

/** @type {(past: Played[], play: Play, game: Game) => (HTMLElement | string)[]} From the person's last move on. */
function recentMoves(past, play, game) {
  const own = past.findLast((entry) => entry.yours);
  const since = past.findIndex((entry) => entry.ply === own?.ply);
  return past.slice(Math.max(since, past.length - RECENT_MOVES, 0)).flatMap((entry, index) => {
    const word = moveWord(entry, game);
    if (!hasOwner(entry, game)) return index ? [" ", word] : [word];
    const owner = entry.yours && !playsEverySeat(play, game) ? "You" : player(entry.player);
    return [`${index ? " · " : ""}${owner}: `, word];
  });
}

/** @type {(past: Played[], game: Game) => void} */
function showVerdict(past, { hidden }) {
  const { name, verdict } = past.findLast((entry) => entry.verdict) ?? {};
  const secrecy = hidden ? "The tree is a search with what you can see. The engine's own stays hidden." : "";
  find("#verdict").textContent = verdict ? `The engine played ${name}: ${reasonFor(verdict)}.` : secrecy;
  const rivals = verdict?.rivals.map((row, rank) => ({ ...row, id: -1 - rank })) ?? [];
  const chosen = rivals.find((row) => row.name === name)?.id ?? 0;
  update(find("#reasons"), verdict ? moveTable(rivals, chosen, "visits", verdict.way) : null);
}

/** @param {Verdict} verdict */
function reasonFor({ instead, proven, way, share, mean }) {
  if (instead) return `by the customs of ending a game, in place of its search's ${instead}`;
  if (proven !== null) return `proven to be worth ${value(proven)}`;
  if (way === "joint") return `drawn from its mix, in which it had ${percent(share)}`;
  return `${percent(share)} of its visits, mean ${value(mean)}`;
}

/** @type {(play: Play, game: Game) => void} Each move links to the position after it. */
function showAllMoves({ log, logStart, logLength, ply, lastPly, canUndo, canResign }, game) {
  const links = log.flatMap((entry, index) => {
    const word = moveWord(entry, game);
    word.dataset.ply = String(entry.ply);
    word.classList.toggle("later", entry.ply > ply);
    word.classList.toggle("current", entry.ply === ply);
    return index ? [" ", word] : [word];
  });
  const list = [`Moves: ${logStart ? "… " : ""}`, ...links, logStart + log.length < logLength && " …"];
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

/** @type {(entry: Played, game: Game) => boolean} Whether it is one of several players' moves. */
const hasOwner = (entry, { players }) => entry.player !== CHANCE && players > 1;

/** @type {(entry: Played, game: Game) => HTMLElement} A move, underlined in its player's colour. */
function moveWord(entry, game) {
  const isOutcome = entry.player === CHANCE;
  const word = html("span", { title: isOutcome ? "Chance" : player(entry.player) }, entry.name);
  word.classList.toggle("outcome", isOutcome);
  return hasOwner(entry, game) ? styled(word, `border-color: ${seatColor(entry.player)}`) : word;
}
