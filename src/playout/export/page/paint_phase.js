// Paints the latest simulation over the tree: its path, and the numbers of the phase that is being shown.

import { count, counted, sumOf, value } from "./format.js";
import { label, ring, strokeEdge } from "./paint.js";
import { result } from "./simulate_panel.js";
import { BACK_UP, EXPAND, SELECT, SIMULATE } from "./types.js";

/** @import {Dot, Scene} from "./paint.js" */
/** @import {Simulation} from "./types.js" */

/** @param {Scene} scene */
function pathOf({ dots, pane }) {
  const ids = new Set(pane.path);
  return dots.filter((dot) => ids.has(dot.spot.node.id));
}

/** @type {(scene: Scene, progress: number) => void} `progress` runs from 0 to 1 as a phase begins. */
export function paintPath(scene, progress) {
  const { context, theme, pane } = scene;
  const path = pathOf(scene);
  const reached = pane.phase === SELECT ? Math.ceil(progress * path.length) : path.length;
  for (const dot of path.slice(0, reached))
    strokeEdge(context, dot, theme.trace, pane.phase === null ? 1.6 : 3);
}

/** @type {(scene: Scene, progress: number) => void} */
export function paintPhase(scene, progress) {
  const { context, theme, pane } = scene;
  const { phase, simulation } = pane;
  if (!simulation) return;
  const path = pathOf(scene);
  for (const dot of path) ring(context, dot, theme.trace, 1.5, 2.5);
  const leaf = path.find((dot) => dot.spot.node.id === pane.path.at(-1));
  if (phase === SELECT) paintScores(scene, simulation, path);
  if (phase === BACK_UP) paintTotals(scene, simulation, path, progress);
  if (leaf && phase === SIMULATE) paintPlayout(scene, simulation, leaf, progress);
  if (leaf && phase === EXPAND) {
    ring(context, leaf, theme.trace, 6 + 14 * (1 - progress), 1.2);
    label(
      scene,
      { ...leaf, radius: leaf.radius + 6 },
      leaf.spot.node.visits ? "nothing to add" : "new",
      theme.trace,
      true,
    );
  }
}

/** @type {(scene: Scene, simulation: Simulation, path: Dot[]) => void} */
function paintScores(scene, { steps }, path) {
  const byId = new Map(scene.dots.map((dot) => [dot.spot.node.id, dot]));
  const compared = steps.filter((step) => step.byScore).flatMap((step) => step.rivals);
  for (const isChosen of [true, false]) {
    for (const { id, terms, proven, cut } of compared) {
      const dot = byId.get(id);
      if (!dot || proven !== null || cut || path.includes(dot) !== isChosen) continue;
      label(
        scene,
        dot,
        value(terms?.score ?? null),
        isChosen ? scene.theme.trace : scene.theme.ink,
        isChosen,
      );
    }
  }
}

/** @type {(scene: Scene, simulation: Simulation, path: Dot[], progress: number) => void} */
function paintTotals(scene, { steps }, path, progress) {
  for (const { id, before, after } of steps.toReversed().slice(0, Math.ceil(progress * steps.length))) {
    const dot = path.find((other) => other.spot.node.id === id);
    const [from, , to] = sumOf(before[0], after[0], after[0] - before[0]);
    const text = `${from} / ${count(before[1])} → ${to} / ${count(after[1])}`;
    if (dot) label(scene, dot, text, scene.theme.trace, true);
  }
}

/** @type {(scene: Scene, simulation: Simulation, leaf: Dot, progress: number) => void} */
function paintPlayout(scene, simulation, leaf, progress) {
  const { playoutLength } = simulation;
  const { context, theme, height } = scene;
  const top = leaf.y + leaf.radius + 2;
  const length = Math.max(Math.min(playoutLength * 14, height - top - 12, 150), 0) * progress;
  context.beginPath();
  for (let down = 0; down <= length; down += 1) context.lineTo(leaf.x + 4 * Math.sin(down / 2.6), top + down);
  context.strokeStyle = theme.trace;
  context.lineWidth = 1.8;
  context.stroke();
  const text = result(simulation) + (playoutLength ? ` after ${counted(playoutLength, "move")}` : "");
  if (progress === 1) label(scene, { x: leaf.x, y: top + length, radius: 6 }, text, theme.trace, true);
}
