// The inspected node: its position, its numbers, and its moves in rank order.

import { board, visitShares } from "./board.js";
import { seatColor } from "./colors.js";
import { find, html, styled, update } from "./dom.js";
import { count, odds, outcome, player, points, value } from "./format.js";
import { nameCell, table } from "./table.js";
import { CHANCE, isLuck, SIMULTANEOUS } from "./types.js";

/** @import {Child} from "./dom.js" */
/** @import {Detail, Game, Pane, Row, Stop, Way} from "./types.js" */

const STOPS_SHOWN = 7;
/** @type {Partial<Record<Way, string>>} What stands in place of UCT's terms, for a step that is drawn. */
const ODDS = { chance: "odds", draw: "share", joint: "mix", reply: "share" };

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
    html("p", { class: "note" }, caveat(detail, hidden)),
  );
  const legal = position.moves.length > detail.tried ? ` of ${count(position.moves.length)}` : "";
  const shown = detail.children.length < detail.tried ? `, the best ${detail.children.length} listed` : "";
  const verb = onward === "sample" ? "sampled" : isLuck(onward) || onward === "reply" ? "seen" : "tried";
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
    detail.children.length > 0 &&
      moveTable(detail.children, onward in ODDS ? 0 : detail.children[0].id, "visits", onward),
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
function facts({ visits, mean, proven, exploration, chooser, parentVisits, way, odds: share }, players) {
  /** @type {(name: string, term: Child[], text: Child) => HTMLElement[]} */
  const fact = (name, term, text) => [html("dt", {}, ...term), html("dd", { "data-fact": name }, text)];
  const list = html("dl", {}, ...fact("visits", ["Visits"], count(visits)));
  if (parentVisits !== null) list.append(...fact("parent", ["Parent's visits"], count(parentVisits)));
  const name = ODDS[way];
  if (name && share !== null)
    list.append(...fact("odds", [name[0].toUpperCase() + name.slice(1)], odds(share)));
  if (players > 1) list.append(...fact("chooser", ["Values for"], seatName(chooser)));
  const isSplit = mean !== null && exploration !== null && proven === null;
  list.append(
    ...fact(
      "mean",
      isSplit ? [html("i", { class: "dot exploit" }), "Mean (exploit)"] : ["Mean"],
      value(mean),
    ),
  );
  if (isSplit) {
    list.append(
      ...fact("exploration", [html("i", { class: "dot explore" }), "Exploration"], value(exploration)),
    );
    list.append(...fact("score", ["UCT score"], html("b", {}, value(mean + exploration))));
  }
  if (proven !== null) list.append(...fact("proven", ["Proven value"], html("b", {}, value(proven))));
  return list;
}

/**
 * Moves with their UCT terms or their odds, and a bar for their visits or for the two parts of their score.
 * A move whose id is negative is not in the picture.
 * @type {(rows: Row[], chosen: number, bars: "visits" | "score", way: Way) => HTMLElement}
 */
export function moveTable(rows, chosen, bars, way) {
  const drawn = ODDS[way];
  const hasTerms = !drawn && rows.some((row) => row.exploration !== null);
  const mostVisits = Math.max(...rows.map((row) => row.visits), 1);
  const means = rows.map((row) => row.mean ?? 0);
  const highest = Math.max(...rows.map((row, index) => means[index] + (row.exploration ?? 0)));
  // Bars start a little below the lowest mean, since scores have no natural zero.
  const floor = Math.min(...means) - 0.1 * (highest - Math.min(...means));
  /** @type {(kind: string, part: number) => HTMLElement} */
  const segment = (kind, part) =>
    styled(html("i", { class: kind }), `width: ${(100 * part || 0).toFixed(1)}%`);
  const body = rows.map(({ id, name, visits, mean, proven, cut, exploration, odds: share }, index) => {
    const segments =
      bars === "visits"
        ? [segment("share", visits / mostVisits)]
        : [
            segment("exploit", (means[index] - floor) / (highest - floor)),
            segment("explore", (exploration ?? 0) / (highest - floor)),
          ];
    const score = mean === null || exploration === null ? null : mean + exploration;
    const remark = proven !== null ? "proven" : cut && "proven no better";
    /** @type {(text: string, columns?: number) => HTMLElement} */
    const cell = (text, columns = 1) => html("td", columns > 1 ? { colspan: columns } : {}, text);
    const terms = [cell(value(mean))];
    if (drawn) terms.push(cell(share === null ? "–" : odds(share)));
    else if (hasTerms && !remark) terms.push(cell(value(exploration)), cell(value(score)));
    else terms.push(cell(remark || "", hasTerms ? 2 : 1));
    return html(
      "tr",
      { ...(id > 0 && { "data-node": id }), class: id === chosen ? "chosen" : "" },
      nameCell(id, name),
      html("td", {}, html("div", { class: "bar" }, ...segments)),
      html("td", {}, count(visits)),
      ...terms,
    );
  });
  const last = hasTerms ? ["+ explore", "= UCT"] : [drawn ?? ""];
  return table([isLuck(way) ? "outcome" : "move", "", "visits", "mean", ...last], body);
}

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
