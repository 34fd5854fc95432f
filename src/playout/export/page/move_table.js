// A position's moves, each with its visits, its mean, and its odds or the terms of its score.

import { html, styled } from "./dom.js";
import { count, odds, value } from "./format.js";
import { termColumns } from "./formula.js";
import { layoutFor, nameCell, table } from "./table.js";
import { isLuck } from "./types.js";

/** @import {Column} from "./formula.js" */
/** @import {Row, Way} from "./types.js" */

/** @type {Partial<Record<Way, string>>} What stands in place of the terms, for a step that is drawn. */
export const ODDS = { chance: "odds", draw: "share", joint: "mix", reply: "share", rival: "share" };

/**
 * Each move has a bar, for its visits or for the two parts of its score.
 * @type {(rows: Row[], chosen: number, bars: "visits" | "score", way: Way) => HTMLElement}
 */
export function moveTable(rows, chosen, bars, way) {
  const drawn = ODDS[way];
  const barOf = bars === "visits" ? visitBars(rows) : scoreBars(rows);
  /** @type {(columns: Column[]) => [string[], HTMLElement[]]} */
  const build = (columns) => {
    const last = columns.length ? columns.map((column) => column.heading) : [drawn ?? ""];
    const body = rows.map((row) =>
      html(
        "tr",
        { ...(row.id > 0 && { "data-node": row.id }), class: row.id === chosen ? "chosen" : "" },
        nameCell(row.id, row.name),
        html("td", {}, html("div", { class: "bar" }, ...barOf(row))),
        cell(count(row.visits)),
        cell(value(row.mean)),
        ...(drawn ? [cell(row.odds === null ? "–" : odds(row.odds))] : termCells(row, columns)),
      ),
    );
    return [[isLuck(way) ? "outcome" : "move", "", "visits", "mean", ...last], body];
  };
  const columns = drawn ? [] : termColumns(rows);
  const whole = build(columns);
  // In Play a crowded table keeps only the score. Pointing at a move still shows its other terms.
  const isCrowded = document.body.dataset.mode === "play" && layoutFor(...whole) !== "plain";
  return table(...(isCrowded ? build(columns.filter(({ key }) => key === "score")) : whole));
}

/** @type {(text: string, columns?: number) => HTMLElement} */
const cell = (text, columns = 1) => html("td", columns > 1 ? { colspan: columns } : {}, text);

/** @type {(row: Row, columns: Column[]) => HTMLElement[]} A move that is settled no longer competes. */
function termCells({ terms, proven, cut }, columns) {
  const cells = columns.map(({ key, write }) => cell(terms?.[key] === undefined ? "–" : write(terms[key])));
  const remark = proven !== null ? "proven" : cut ? "proven no better" : "";
  if (!columns.length) return [cell(remark)];
  const unused = columns.filter(({ key }) => key === "exploration" || key === "score").length;
  return remark && unused ? [...cells.slice(0, -unused), cell(remark, unused)] : cells;
}

/** @type {(kind: string, part: number) => HTMLElement} */
const segment = (kind, part) => styled(html("i", { class: kind }), `width: ${(100 * part || 0).toFixed(1)}%`);

/** @type {(rows: Row[]) => (row: Row) => HTMLElement[]} */
function visitBars(rows) {
  const most = Math.max(...rows.map((row) => row.visits), 1);
  return (row) => [segment("share", row.visits / most)];
}

/** @type {(rows: Row[]) => (row: Row) => HTMLElement[]} */
function scoreBars(rows) {
  /** @param {Row} row */
  const score = (row) => row.terms?.score ?? row.mean ?? 0;
  /** @param {Row} row */
  const exploit = (row) => score(row) - (row.terms?.exploration ?? 0);
  const [lowest, highest] = [Math.min(...rows.map(exploit)), Math.max(...rows.map(score))];
  // Bars start a little below the lowest mean, since scores have no natural zero.
  const floor = lowest - 0.1 * (highest - lowest);
  return (row) =>
    row.proven !== null || row.cut
      ? []
      : [
          segment("exploit", (exploit(row) - floor) / (highest - floor)),
          segment("explore", (score(row) - exploit(row)) / (highest - floor)),
        ];
}
