// Paints a laid-out tree on a canvas.

import { rate, seatColor, shade } from "./colors.js";
import { odds, shortCount } from "./format.js";
import { CHANCE, isLuck } from "./types.js";

/** @import {Theme} from "./colors.js" */
/** @import {Spot} from "./layout.js" */
/** @import {Pane} from "./types.js" */

/** @typedef {{spot: Spot, parent: Dot | null, x: number, y: number, radius: number}} Dot A node, in pixels. */

/**
 * @typedef {object} Scene
 * @property {CanvasRenderingContext2D} context
 * @property {Theme} theme
 * @property {Pane} pane
 * @property {number} players
 * @property {Dot[]} dots
 * @property {number[]} rows
 * @property {number} width
 * @property {number} height
 * @property {number[][]} taken The boxes that hold a label or a node.
 */

const FONT = "Inter, system-ui, sans-serif";
const MOST_LABELS = 70;
const NAME_LENGTHS = [44, 24, 12];
const TURN = 2 * Math.PI;

/** @param {Scene} scene */
export function paintTree(scene) {
  const { context, theme, dots } = scene;
  paintRows(scene);
  // While a phase is explained, the rest of the tree steps back.
  const strength = scene.pane.phase === null ? 1 : 0.7;
  for (const dot of dots) {
    context.globalAlpha = 0.7 * strength;
    // Lines of up to one pixel are drawn several times faster than wider ones, and most edges are thin.
    strokeEdge(context, dot, colorOf(scene, dot, true), dot.radius < 4 ? 0.9 : dot.radius * 0.6 - 0.8);
  }
  context.globalAlpha = strength * strength;
  for (const dot of dots) if (dot.spot.node.line) strokeEdge(context, dot, theme.ink, 1.8);
  context.globalAlpha = 0.25;
  context.fillStyle = theme.muted;
  for (const dot of dots) if (dot.spot.node.tried && !dot.spot.children.length) paintFold(context, dot);
  context.globalAlpha = 1;
}

/** @param {Scene} scene */
export function paintNodes(scene) {
  const { context, theme } = scene;
  for (const dot of scene.dots) {
    if (!isVisible(scene, dot)) continue;
    const { node } = dot.spot;
    outline(context, dot, 0);
    context.fillStyle = colorOf(scene, dot);
    context.fill();
    if (node.line || dot.radius > 3) {
      context.strokeStyle = node.line ? theme.ink : theme.outline;
      context.lineWidth = node.line ? 1.6 : 0.7;
      context.stroke();
    }
    // Rings around tiny nodes would run into each other. They appear on zooming in.
    if (dot.radius > 3.5 && (node.repeated || (node.proven !== null && node.kind !== "end"))) {
      context.setLineDash(node.repeated ? [2, 3] : []);
      ring(context, dot, theme.ink, 2, 0.8);
      context.setLineDash([]);
    }
    scene.taken.push([dot.x - dot.radius, dot.y - dot.radius, dot.x + dot.radius, dot.y + dot.radius]);
  }
}

/** @param {Scene} scene Names and visits, for the largest nodes and wherever there is room. */
export function paintLabels(scene) {
  const { context, theme } = scene;
  const large = scene.dots.filter(
    (dot) => (dot.radius >= 5.5 || dot.spot.row === 1) && isVisible(scene, dot),
  );
  for (const dot of large.sort((a, b) => b.radius - a.radius).slice(0, MOST_LABELS)) {
    const { node, children } = dot.spot;
    const name = node.depth ? node.name : "root";
    const size = Math.min(Math.max(dot.radius * 0.95, 9), 13);
    setFont(context, size, 600);
    const fits =
      dot.radius >= 5.5 &&
      context.measureText(name).width < (node.kind === "chance" ? 1.7 : 1.8) * dot.radius;
    if (fits) {
      context.fillStyle =
        node.mean === null ? theme.ink : rate(node.mean, scene.pane.range) > 0.54 ? "#10141f" : "#fff";
      context.fillText(name, dot.x, dot.y + 0.5);
    }
    // An outcome's visits only follow its odds.
    const visits = node.odds === null ? shortCount(node.visits) : odds(node.odds);
    const folded = children.length ? node.tried - children.length : 0;
    if (dot.radius >= 8 || dot.spot.row <= 1 || node.odds !== null) {
      const more =
        folded > 8 || (folded && !dot.parent)
          ? `  +${folded} ${node.kind === "chance" ? "outcomes" : "moves"} folded`
          : "";
      const names = NAME_LENGTHS.map((length) => shorten(name, length));
      const isCrowded = dot.radius < 8 && (dot.spot.parent?.children.length ?? 0) > 12;
      // The fullest label that there is room for.
      const texts = names.flatMap((one) => (isCrowded ? [one] : [`${one} · ${visits}${more}`, one]));
      [...new Set(fits ? [visits + more] : texts)].some((text) => label(scene, dot, text, theme.muted));
    }
  }
}

/**
 * Writes beside a node, on the first side that is free. Returns whether one was.
 * @type {(scene: Scene, dot: {x: number, y: number, radius: number}, text: string, color: string, isTag?: boolean) => boolean}
 */
export function label({ context, theme, taken, width }, dot, text, color, isTag = false) {
  setFont(context, 11, isTag ? 600 : 400);
  const half = context.measureText(text).width / 2 + (isTag ? 5 : 2.5);
  const [across, up] = [dot.radius + half + 4, dot.radius + 11];
  const boxes = [
    [across, 0],
    [-across, 0],
    [0, -up],
    [0, up],
    [across, -up],
    [-across, -up],
  ]
    .map(([right, down]) => [dot.x + right - half, dot.y + down - 8, dot.x + right + half, dot.y + down + 8])
    .filter((box) => box[0] > 30 && box[2] < width);
  const free = boxes
    .slice(0, isTag ? 6 : 3)
    .find((a) => !taken.some((b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]));
  const box = free ?? (isTag ? boxes[0] : undefined);
  if (!box) return false;
  taken.push(box);
  context.beginPath();
  context.roundRect(box[0], box[1] + (isTag ? 0 : 2), 2 * half, isTag ? 16 : 12, 5);
  context.fillStyle = isTag ? color : theme.paper;
  context.globalAlpha = isTag ? 1 : 0.7;
  context.fill();
  context.globalAlpha = 1;
  context.fillStyle = isTag ? theme.paper : color;
  context.fillText(text, box[0] + half, box[1] + 8.5);
  return true;
}

/** @type {(context: CanvasRenderingContext2D, dot: Dot, color: string, width: number) => void} */
export function strokeEdge(context, { parent, spot, x, y }, color, width) {
  if (!parent) return;
  const middle = (parent.y + y) / 2;
  context.beginPath();
  context.moveTo(parent.x, parent.y);
  context.bezierCurveTo(parent.x, middle, x, middle, x, y);
  context.strokeStyle = color;
  context.lineWidth = width;
  const isDashed = isLuck(spot.node.way);
  if (isDashed) context.setLineDash([4 + 1.5 * width, 2 + 0.5 * width]);
  context.stroke();
  if (isDashed) context.setLineDash([]);
}

/** @type {(context: CanvasRenderingContext2D, dot: Dot, color: string, distance: number, width: number) => void} */
export function ring(context, dot, color, distance, width) {
  outline(context, dot, distance);
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke();
}

/** @type {(context: CanvasRenderingContext2D, dot: Dot, margin: number) => void} */
function outline(context, { spot, x, y, radius }, margin) {
  context.beginPath();
  // Each shape has about the circle's area.
  const { kind } = spot.node;
  const half = radius * 0.89 + margin;
  if (kind === "end") context.roundRect(x - half, y - half, 2 * half, 2 * half, half / 4);
  else if (kind === "choice") context.arc(x, y, radius + margin, 0, TURN);
  else if (kind === "horizon") context.arc(x, y + 0.55 * radius, 1.3 * radius + margin, TURN / 2, TURN);
  else {
    const [corners, reach] =
      kind === "chance" ? [4, 1.22 * radius + 1.4 * margin] : [6, 1.1 * (radius + margin)];
    for (let corner = 0; corner < corners; corner += 1) {
      const angle = (TURN * corner) / corners;
      context.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
    }
  }
  context.closePath();
}

/** @type {(context: CanvasRenderingContext2D, dot: Dot) => void} */
function paintFold(context, { x, y, radius }) {
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(x + radius, y + 2 * radius + 6);
  context.lineTo(x - radius, y + 2 * radius + 6);
  context.fill();
}

/** @param {Scene} scene Each row's depth, and the colour of the player who chose its moves. */
function paintRows({ context, theme, dots, rows, width, players, pane }) {
  /** @type {Set<number>[]} */
  const choosers = rows.map(() => new Set());
  for (const { spot } of dots) choosers[spot.row].add(isLuck(spot.node.way) ? CHANCE : spot.node.chooser);
  setFont(context, 10, 400);
  let last = -Infinity;
  rows.forEach((y, row) => {
    if (y - last < 12) return;
    last = y;
    const depth = pane.nodes[0].depth + row;
    context.fillStyle = theme.rule;
    context.globalAlpha = 0.6;
    context.fillRect(44, Math.round(y), width - 56, 1);
    context.globalAlpha = 1;
    context.fillStyle = theme.muted;
    context.fillText(String(depth), 19, y + 1);
    if (players === 1 || !depth || choosers[row].size !== 1 || choosers[row].has(CHANCE)) return;
    context.beginPath();
    context.arc(34, y + 0.5, 3, 0, TURN);
    context.fillStyle = seatColor([...choosers[row]][0]);
    context.fill();
    context.strokeStyle = theme.outline;
    context.lineWidth = 0.7;
    context.stroke();
  });
}

/** @type {(scene: Scene, dot: Dot, isEdge?: boolean) => string} */
function colorOf({ pane, theme }, { spot: { node } }, isEdge = false) {
  return node.mean === null ? theme.paper : shade(rate(node.mean, pane.range), isEdge);
}

/** @type {(scene: Scene, dot: Dot) => boolean} */
const isVisible = ({ width, height }, { x, y, radius }) =>
  x > -radius && x < width + radius && y > -radius && y < height + radius;

/** @type {(name: string, most: number) => string} Long names often differ only at the end, so that is kept. */
const shorten = (name, most) =>
  name.length > most ? `${name.slice(0, most / 2 - 1)}…${name.slice(-most / 2)}` : name;

/** @type {(context: CanvasRenderingContext2D, size: number, weight: number) => void} */
function setFont(context, size, weight) {
  context.font = `${weight} ${Math.round(size)}px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
}
