// Draws a position: the game's own picture with a heat map of visits, or else its text.

import { html, styled, svg } from "./dom.js";
import { percent } from "./format.js";

/** @import {Area, Detail, Position} from "./types.js" */

/** @typedef {{shares?: number[], labels?: boolean, playable?: boolean}} Options `shares` has one for each move. */

const NARROW_COLUMNS = 16; // the widest text board that fits beside a node's numbers

/** @type {(position: Position, options?: Options) => HTMLElement} */
export function board(position, options = {}) {
  const { picture, text, question, moves, guessed, faults } = position;
  const lines = text.split("\n");
  const columns = Math.max(...lines.map((line) => line.length), 1);
  return html(
    "div",
    { class: columns > NARROW_COLUMNS ? "board wide" : "board" },
    picture ? drawing(picture, moves, options) : text !== "" && textBoard(lines, columns),
    question !== "" && html("p", { class: "question" }, question),
    guessed && html("p", { class: "guess" }, "Others' secrets: a guess"),
    ...faults.map((fault) => html("p", { class: "fault" }, fault)),
  );
}

/** @type {(picture: NonNullable<Position["picture"]>, moves: Position["moves"], options: Options) => SVGElement} */
function drawing(picture, moves, { shares = [], labels = false, playable = false }) {
  const most = Math.max(...shares, 1e-9);
  const [heat, captions, targets] = [svg("g"), svg("g"), svg("g")];
  const faintest = moves.length > 40 ? 0.015 : 0.005;
  const words = picture.shapes.flatMap(([tag, { transform }]) =>
    tag === "text" ? [String(transform).slice("translate(".length).split(" ").map(Number.parseFloat)] : [],
  );
  /** @param {Area} area */
  const hasWords = ([left, top, width, height]) =>
    words.some(([x, y]) => x > left && x < left + width && y > top && y < top + height);
  moves.forEach(({ name, area }, index) => {
    if (!area) return;
    const share = shares[index] ?? 0;
    if (share)
      heat.append(
        svg("rect", { ...inset(area), class: "heat", opacity: ((0.55 * share) / most).toFixed(3) }),
      );
    if (labels && share >= faintest) captions.append(caption(area, percent(share), hasWords(area)));
    if (playable) {
      const role = {
        class: "target",
        role: "button",
        tabindex: 0,
        "aria-label": `Play ${name}`,
        "data-move": index,
        "data-name": name,
      };
      targets.append(svg("rect", { ...inset(area), ...role }));
    }
  });
  const shapes = picture.shapes.map(([tag, attributes, words]) => svg(tag, attributes, words || null));
  // The heat lies on the board's squares, and under the pieces that are drawn after them.
  const pieces = shapes.splice(
    picture.shapes.findLastIndex(([tag]) => tag === "rect" || tag === "polygon") + 1,
  );
  const frame = {
    class: "position",
    viewBox: `0 0 ${picture.width} ${picture.height}`,
    "aria-label": "The position",
  };
  return svg("svg", frame, svg("g", {}, ...shapes), heat, svg("g", {}, ...pieces), captions, targets);
}

/** @param {Detail} detail Each legal move's share of the visits. */
export function visitShares({ position, children }) {
  const visits = new Map(children.map((child) => [child.name, child.visits]));
  const total = children.reduce((sum, child) => sum + child.visits, 0);
  return position.moves.map((move) => (visits.get(move.name) ?? 0) / (total || 1));
}

/** @type {(lines: string[], columns: number) => HTMLElement} The style sheet shrinks it to fit, within reason. */
function textBoard(lines, columns) {
  // A single line is prose or a repr, and may wrap. Several are a diagram.
  const style = lines.length > 1 ? `--columns: ${columns}` : "white-space: pre-wrap";
  return html(
    "div",
    { class: "text-board" },
    styled(html("pre", { class: "position" }, lines.join("\n")), style),
  );
}

/** @param {Area} area */
function inset([x, y, width, height]) {
  const edge = 0.03 * Math.min(width, height);
  return { x: x + edge, y: y + edge, width: width - 2 * edge, height: height - 2 * edge, rx: 2 * edge };
}

/**
 * A move's share of the visits, at the centre of its area or at the top of a tall one. With `isAside` it
 * goes in the corner, to make way for the picture's own words.
 * @type {(area: Area, text: string, isAside: boolean) => SVGElement}
 */
function caption([x, y, width, height], text, isAside) {
  const side = Math.min(width, height);
  const transform = isAside
    ? `translate(${x + width - Math.min(0.3 * side + 0.02 * width, width / 2)} ${y + 0.2 * side}) scale(${side / 110})`
    : `translate(${x + width / 2} ${y + side / 2}) scale(${side / 80})`;
  const centred = { "text-anchor": "middle", "dominant-baseline": "central" };
  return svg("text", { class: "heat-label", transform, "font-size": 20, ...centred }, text);
}
