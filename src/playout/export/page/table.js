// Tables of moves. One that is too wide for the side panel is rearranged, so that nothing is cut off.

import { find, html, styled } from "./dom.js";

const [LETTER, PADDING, BAR, MARGINS] = [7.6, 8, 28, 32]; // in pixels
const LONGEST_NAME_IN_A_COLUMN = 24;

/** @type {(id: number, name: string) => HTMLElement} A move whose id is negative is not in the picture. */
export const nameCell = (id, name) =>
  html("td", {}, html(id > 0 ? "button" : "span", { class: id > 0 ? "link" : "unlinked" }, name));

/** @type {(headings: string[], rows: HTMLElement[]) => HTMLElement} The first column has the names. */
export function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", {}, heading)));
  const layout = layoutFor(headings, rows);
  for (const row of layout === "wrapped" ? rows : [])
    [...row.children].forEach((cell, column) => {
      if (column && !cell.hasAttribute("colspan")) cell.setAttribute("data-heading", headings[column]);
    });
  const whole = html("table", { class: layout }, html("thead", {}, head), html("tbody", {}, ...rows));
  return html("div", { class: "rows" }, styled(whole, `--numbers: ${headings.length - 1}`));
}

/**
 * - plain: a line for each move.
 * - stacked: its name has a line to itself, above the numbers.
 * - wrapped: the numbers take several lines too, each with its heading.
 * @type {(headings: string[], rows: HTMLElement[]) => "plain" | "stacked" | "wrapped"}
 */
export function layoutFor(headings, rows) {
  const [name, ...numbers] = headings.map((heading, column) => {
    const cells = rows
      .map((row) => row.children[column])
      .filter((cell) => cell && !cell.hasAttribute("colspan"));
    return Math.max(0.8 * heading.length, ...cells.map((cell) => cell.textContent.length));
  });
  const taken = numbers.reduce((sum, letters) => sum + (letters ? letters * LETTER + PADDING : BAR), 0);
  const spare = find("#node").clientWidth - MARGINS - taken;
  if (spare < 0) return "wrapped";
  return spare < Math.min(name, LONGEST_NAME_IN_A_COLUMN) * LETTER + PADDING ? "stacked" : "plain";
}
