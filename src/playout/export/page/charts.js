// How the leading moves' means and shares of the visits settle as the search goes on.

import { distinct } from "./colors.js";
import { find, html, svg, update } from "./dom.js";
import { percent, shortCount } from "./format.js";

/** @import {Pane, Series} from "./types.js" */

const [WIDTH, HEIGHT, TOP, BOTTOM] = [165, 112, 22, 96];
const DIGIT_WIDTH = 6.5;
const DASHES = ["none", "none", "5 2", "2 2", "6 2 1 2"];

/** @param {Pane} pane */
export function showCharts({ chart }) {
  const latest = chart[0]?.points.at(-1)?.[0] ?? 0;
  if (latest < 4 || chart[0].points[0][0] === latest) {
    update(find("#charts"));
    return;
  }
  // The first few visits swing from one extreme to the other, and would flatten all that follows.
  const first = Math.max(latest ** 0.4, 1);
  const series = chart.map(({ name, points }) => ({
    name,
    points: points.filter((point) => point[0] >= first),
  }));
  const keys = chart.map(({ name }, index) =>
    html(
      "span",
      {},
      svg("svg", { width: 20, height: 8 }, svg("path", { d: "M0 4H16", ...stroke(index) })),
      name,
    ),
  );
  update(
    find("#charts"),
    html(
      "div",
      { class: "title" },
      html("h2", {}, "The root's moves over time"),
      html("span", { class: "note" }, "by simulations"),
    ),
    html(
      "div",
      { class: "pair" },
      plot("mean", series, (point) => point[2], writeApart),
      plot(
        "share of visits",
        series,
        (point) => point[1] / point[0],
        (ends) => ends.map(percent),
      ),
    ),
    html("div", { class: "series" }, ...keys),
  );
}

/** @param {number[]} ends An axis's two ends, which are written with enough digits to tell them apart. */
function writeApart([low, high]) {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const digits = high > low ? Math.min(Math.max(Math.ceil(Math.log10(size / (high - low))) + 1, 2), 8) : 2;
  const notation = size >= 1e15 || (size > 0 && size < 1e-3) ? "scientific" : "compact";
  const format = new Intl.NumberFormat("en", { notation, maximumSignificantDigits: digits });
  return [low, high].map((end) => format.format(end).replace("K", "k").replace("-", "−"));
}

/** @param {number} index */
const stroke = (index) => ({
  fill: "none",
  stroke: distinct(index),
  "stroke-width": index ? 1.4 : 2.2,
  "stroke-dasharray": DASHES[index],
});

/** @type {(title: string, series: Series[], measure: (point: number[]) => number, write: (ends: number[]) => string[]) => SVGElement} */
function plot(title, series, measure, write) {
  const points = series.flatMap((one) => one.points);
  const [start, end] = extent(points.map((point) => point[0]));
  const [low, high] = extent(points.map(measure));
  const [lowest, highest] = write([low, high]);
  const left = 6 + DIGIT_WIDTH * Math.max(lowest.length, highest.length, 4);
  /** @param {number[]} point */
  const place = (point) => {
    const x = left + ((WIDTH - left - 2) * Math.log(point[0] / start)) / (Math.log(end / start) || 1);
    const y = BOTTOM - ((BOTTOM - TOP) * (measure(point) - low)) / (high - low || 1);
    return `${x.toFixed(1)},${y.toFixed(1)}`;
  };
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    svg("text", { x: left, y: 11 }, title),
    ...[TOP, BOTTOM].flatMap((y) => [
      svg("line", { x1: left, x2: WIDTH, y1: y, y2: y }),
      svg("text", { x: left - 4, y: y + 3, "text-anchor": "end" }, y === TOP ? highest : lowest),
    ]),
    svg("text", { x: left, y: HEIGHT - 3 }, shortCount(start)),
    svg("text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, shortCount(end)),
    ...series
      .map((one, index) => svg("polyline", { points: one.points.map(place).join(" "), ...stroke(index) }))
      .reverse(),
  );
}

/** @param {number[]} numbers */
const extent = (numbers) => [Math.min(...numbers), Math.max(...numbers)];
