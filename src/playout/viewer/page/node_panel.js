// The inspected node: its position, its numbers, and its moves in rank order.

import { board, visitShares } from "./board.js";
import { distinct } from "./colors.js";
import { find, html, styled, update } from "./dom.js";
import { count, outcome, player, value } from "./format.js";

/** @import {Child} from "./dom.js" */
/** @import {Detail, Lane, Row, Stop} from "./types.js" */

const STOPS_SHOWN = 7;

/** @type {(lane: Lane, players: number) => void} */
export function showNode(lane, players) {
  const { detail } = lane;
  const { position } = detail;
  const canOpen = detail.id !== lane.nodes[0].id && detail.tried > 0;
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
  );
  const mover = position.player === null || players === 1 ? [] : [" for ", seatName(position.player)];
  const legal = position.moves.length > detail.tried ? ` of ${count(position.moves.length)}` : "";
  const shown = detail.children.length < detail.tried ? `, the best ${detail.children.length} listed` : "";
  update(
    find("#moves"),
    html(
      "div",
      { class: "title" },
      html("h2", {}, ...(position.scores ? [`Game over: ${outcome(position.scores)}`] : ["Moves", ...mover])),
      !position.scores && html("span", { class: "note" }, `${count(detail.tried)}${legal} tried${shown}`),
    ),
    detail.children.length > 0 &&
      html("div", { class: "rows" }, moveTable(detail.children, detail.children[0].id, "visits")),
  );
}

/** @type {(detail: Detail, players: number) => HTMLElement} */
function facts({ visits, mean, proven, exploration, chooser, parentVisits }, players) {
  /** @type {(name: string, term: Child[], text: Child) => HTMLElement[]} */
  const fact = (name, term, text) => [html("dt", {}, ...term), html("dd", { "data-fact": name }, text)];
  const list = html("dl", {}, ...fact("visits", ["Visits"], count(visits)));
  if (parentVisits !== null) list.append(...fact("parent", ["Parent's visits"], count(parentVisits)));
  if (players > 1) list.append(...fact("chooser", ["Seen by"], seatName(chooser)));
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
 * Moves with their UCT terms, and a bar for their visits or for the two parts of their score.
 * A move whose id is negative is no longer in the tree.
 * @type {(rows: Row[], chosen: number, bars: "visits" | "score") => HTMLElement}
 */
export function moveTable(rows, chosen, bars) {
  const mostVisits = Math.max(...rows.map((row) => row.visits), 1);
  const means = rows.map((row) => row.mean ?? 0);
  const highest = Math.max(...rows.map((row, index) => means[index] + (row.exploration ?? 0)));
  // Bars start a little below the lowest mean, since scores have no natural zero.
  const floor = Math.min(...means) - 0.1 * (highest - Math.min(...means));
  /** @type {(kind: string, part: number) => HTMLElement} */
  const segment = (kind, part) =>
    styled(html("i", { class: kind }), `width: ${(100 * part || 0).toFixed(1)}%`);
  const body = rows.map(({ id, name, visits, mean, proven, cut, exploration }, index) => {
    const segments =
      bars === "visits"
        ? [segment("share", visits / mostVisits)]
        : [
            segment("exploit", (means[index] - floor) / (highest - floor)),
            segment("explore", (exploration ?? 0) / (highest - floor)),
          ];
    const score = mean === null || exploration === null ? null : mean + exploration;
    const terms =
      proven === null && !cut
        ? [mean, exploration, score].map((term) => html("td", {}, value(term)))
        : [
            html("td", {}, value(mean)),
            html("td", { colspan: 2 }, proven === null ? "proven no better" : "proven"),
          ];
    return html(
      "tr",
      { "data-node": id, class: id === chosen ? "chosen" : "" },
      html("td", {}, id > 0 ? html("button", { class: "link", title: name }, name) : name),
      html("td", {}, html("div", { class: "bar" }, ...segments)),
      html("td", {}, count(visits)),
      ...terms,
    );
  });
  return table(["move", "", "visits", "mean", "+ explore", "= UCT"], body);
}

/** @type {(headings: string[], rows: HTMLElement[]) => HTMLElement} */
export function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", {}, heading)));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows));
}

/** @param {number} seat */
export function seatName(seat) {
  return html("span", {}, styled(html("i", { class: "dot" }), `background: ${distinct(seat)}`), player(seat));
}

/** @param {Stop[]} route The root, and the last few moves from it. */
export function routeLinks([root, ...stops]) {
  /** @type {(id: number, name: string) => HTMLElement} */
  const link = (id, name) => html("button", { class: "link", "data-node": id }, name);
  const last = stops.slice(-STOPS_SHOWN).flatMap(({ id, name }) => ["›", link(id, name)]);
  return [link(root.id, "Root"), ...(stops.length > STOPS_SHOWN ? ["› … "] : []), ...last];
}
