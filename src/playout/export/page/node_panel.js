// The inspected node: its position, its numbers, and its moves in rank order.

import { board, visitShares } from "./board.js";
import { seatColor } from "./colors.js";
import { find, html, styled, update } from "./dom.js";
import { count, odds, outcome, player, points, value } from "./format.js";
import { explanation, termColumns, workedSum } from "./formula.js";
import { moveTable, ODDS } from "./move_table.js";
import { CHANCE, isLuck, SIMULTANEOUS } from "./types.js";

/** @import {Child} from "./dom.js" */
/** @import {Detail, Game, Pane, Row, Stop} from "./types.js" */

const STOPS_SHOWN = 7;

/** @type {(pane: Pane, game: Game) => void} */
export function showNode(pane, { players, hidden }) {
  const { detail } = pane;
  const { position, onward } = detail;
  const canOpen = detail.id !== pane.nodes[0].id && detail.children.some((row) => row.id > 0);
  update(
    find("#node"),
    html(
      "div",
      { class: "title" },
      html("h2", {}, ...routeLinks(detail.route)),
      canOpen && html("button", { "data-open": detail.id }, "Open subtree"),
    ),
    html(
      "div",
      { class: "beside" },
      board(position, { shares: visitShares(detail) }),
      facts(detail, players),
    ),
    html("p", { class: "note", id: "sum" }, competes(detail) && workedSum(detail)),
    html("p", { class: "note" }, caveat(detail, hidden)),
  );
  const legal = position.moves.length > detail.tried ? ` of ${count(position.moves.length)}` : "";
  const shown = detail.children.length < detail.tried ? `, the best ${detail.children.length} listed` : "";
  const verb = onward === "sample" ? "sampled" : isLuck(onward) || onward === "reply" ? "seen" : "tried";
  const isPlay = document.body.dataset.mode === "play";
  const moves = [...detail.children, ...(isPlay ? [] : detail.untried)];
  const isExplained = !isPlay && detail.proven === null && moves.some(competes);
  const hasEnded = detail.kind === "end" || detail.kind === "horizon";
  update(
    find("#moves"),
    html(
      "div",
      { class: "title" },
      html("h2", {}, ...heading(detail, players)),
      !hasEnded && html("span", { class: "note" }, `${count(detail.tried)}${legal} ${verb}${shown}`),
    ),
    position.scores !== null && players > 1 && scoreList(position.scores),
    moves.length > 0 &&
      moveTable(moves, onward in ODDS ? 0 : (detail.children[0]?.id ?? 0), "visits", onward),
    html(
      "p",
      { class: "note", id: "formula" },
      ...(isExplained ? explanation(moves, detail.route.length === 1) : []),
    ),
    detail.children.some((row) => row.id < 0) &&
      html("p", { class: "note" }, "Moves that are not links are not in this file."),
    detail.children.length > 0 &&
      detail.areGuesses &&
      html("p", { class: "note" }, "These steps come from the search's guesses at what is hidden."),
    ...detail.others.flatMap(({ seat, rows }) => [
      html("h2", {}, "At the same time, ", seatName(seat)),
      moveTable(rows, 0, "visits", "joint"),
    ]),
  );
}

/** @type {(detail: Detail, hidden: boolean) => string} */
function caveat({ position, isExample }, hidden) {
  const marks = hidden ? "is hidden from the searcher, or varies" : "varies between simulations";
  const example = isExample ? "One of the positions that this line can lead to. " : "";
  const hasMark = position.text.includes("?") || position.picture?.shapes.some((shape) => shape[2] === "?");
  return example + (position.varies && hasMark ? `A ? stands for what ${marks}.` : "");
}

/** @type {(detail: Detail, players: number) => Child[]} */
function heading({ kind, onward, position, mover }, players) {
  if (kind === "end") return [position.scores ? `Game over: ${outcome(position.scores)}` : "Game over"];
  if (kind === "horizon") return ["The horizon: the search looks no further"];
  const seat = mover ?? position.player ?? CHANCE;
  const isSeat = players > 1 && seat !== CHANCE && seat !== SIMULTANEOUS;
  /** @param {string} word */
  const whose = (word) => (isSeat ? [word, seatName(seat)] : []);
  if (kind === "chance") return ["Outcomes", ...whose(", with means for ")];
  if (onward === "reply") return ["The rest of the joint move", ...whose(", for ")];
  return [kind === "joint" ? "Choices" : "Moves", ...whose(" for ")];
}

/** @type {(detail: Detail, players: number) => HTMLElement} */
function facts(detail, players) {
  const { visits, mean, proven, terms, chooser, parentVisits, way, odds: share } = detail;
  /** @type {(name: string, term: Child[], text: Child) => HTMLElement[]} */
  const fact = (name, term, text) => [html("dt", {}, ...term), html("dd", { "data-fact": name }, text)];
  const list = html("dl", {}, ...fact("visits", ["Visits"], count(visits)));
  if (parentVisits !== null) list.append(...fact("parent", ["Parent's visits"], count(parentVisits)));
  const name = ODDS[way];
  if (name && share !== null)
    list.append(...fact("odds", [name[0].toUpperCase() + name.slice(1)], odds(share)));
  if (players > 1) list.append(...fact("chooser", ["Values for"], seatName(chooser)));
  const isSplit = terms?.score !== undefined && competes(detail);
  const exploit = [html("i", { class: "dot exploit" }), "Mean (exploit)"];
  list.append(...fact("mean", isSplit ? exploit : ["Mean"], value(mean)));
  for (const { key, title, write } of competes(detail) ? termColumns([detail]) : []) {
    const text = write(terms?.[key] ?? 0);
    const mark = key === "exploration" && html("i", { class: "dot explore" });
    list.append(...fact(key, [mark, title], key === "score" ? html("b", {}, text) : text));
  }
  if (proven !== null) list.append(...fact("proven", ["Proven value"], html("b", {}, value(proven))));
  return list;
}

/** @param {Row} row */
const competes = ({ proven, cut }) => proven === null && !cut;

/** @param {number} seat */
export const seatDot = (seat) =>
  styled(html("i", { class: "dot seat", title: player(seat) }), `background: ${seatColor(seat)}`);

/** @param {number} seat */
export const seatName = (seat) => html("span", {}, seatDot(seat), player(seat));

/** @param {number[]} scores */
export const scoreList = (scores) =>
  html(
    "dl",
    {},
    ...scores.flatMap((score, seat) => [
      html("dt", {}, seatName(seat)),
      html("dd", { "data-score": seat }, points(score)),
    ]),
  );

/** @param {Stop[]} route The root, and the last few moves from it. */
export function routeLinks([root, ...stops]) {
  /** @type {(id: number, name: string) => HTMLElement} */
  const link = (id, name) => html("button", { class: "link", "data-node": id }, name);
  const last = stops.slice(-STOPS_SHOWN).flatMap(({ id, name }) => ["›", link(id, name)]);
  return [link(root.id, "Root"), ...(stops.length > STOPS_SHOWN ? ["› … "] : []), ...last];
}
