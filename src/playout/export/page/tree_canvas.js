// One tree on a canvas. Nodes glide to their new places, and nothing is painted while all is at rest.

import { Camera } from "./camera.js";
import { readTheme } from "./colors.js";
import { prefersStillness } from "./dom.js";
import { layOut } from "./layout.js";
import { paintLabels, paintNodes, paintTree, ring } from "./paint.js";
import { paintPath, paintPhase } from "./paint_phase.js";

/** @import {Spot} from "./layout.js" */
/** @import {Dot, Scene} from "./paint.js" */
/** @import {Pane} from "./types.js" */

// Painting may share the processor with the search, so a search at full speed gets a shorter glide.
const GLIDE_MS = { usual: 80, hurried: 30 };
const PHASE_MS = 300;
const REACH = 12; // how far from a node the pointer may be

export class TreeCanvas {
  /** @type {Spot[]} */
  spots = [];
  /** @type {Dot[]} The nodes as they were last painted. */
  dots = [];
  paints = 0; // read by the benchmark of the frame rate
  /** @type {number[]} */
  #rows = [];
  /** @type {Map<number, {x: number, y: number, radius: number}>} Where each node is on its way. */
  #gliding = new Map();
  /** @type {Pane | null} */
  #pane = null;
  #players = 2;
  #glideMs = GLIDE_MS.usual;
  #theme = readTheme();
  #isScheduled = false;
  #lastPaint = 0;
  #phaseBegan = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.camera = new Camera(canvas, () => this.#schedule());
    new ResizeObserver(() => this.#arrange()).observe(canvas);
  }

  /** @type {(pane: Pane, players: number, isFullSpeed: boolean) => void} */
  show(pane, players, isFullSpeed) {
    this.#glideMs = isFullSpeed ? GLIDE_MS.hurried : GLIDE_MS.usual;
    const old = this.#pane;
    if (old?.phase !== pane.phase || old?.simulations !== pane.simulations)
      this.#phaseBegan = performance.now();
    if (old && old.nodes[0].depth !== pane.nodes[0].depth) this.camera.fit();
    this.#pane = pane;
    this.#players = players;
    this.#arrange();
  }

  changeTheme() {
    this.#theme = readTheme();
    this.#schedule();
  }

  /** @type {(x: number, y: number) => Spot | null} */
  spotAt(x, y) {
    let [nearest, least] = [/** @type {Spot | null} */ (null), REACH];
    for (const dot of this.dots) {
      const distance = Math.hypot(dot.x - x, dot.y - y) - dot.radius;
      if (distance < least) [nearest, least] = [dot.spot, distance];
    }
    return nearest;
  }

  #arrange() {
    if (!this.#pane) return;
    const { spots, rows } = layOut(this.#pane.nodes, this.canvas.clientWidth, this.canvas.clientHeight);
    const before = this.#gliding;
    this.#gliding = new Map();
    for (const spot of spots) {
      const { x, y } = (spot.parent && this.#gliding.get(spot.parent.key)) ?? spot;
      this.#gliding.set(spot.key, before.get(spot.key) ?? { x, y, radius: 0 });
    }
    this.spots = spots;
    this.#rows = rows;
    this.#schedule();
  }

  #schedule() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    this.canvas.dataset.moving = "true";
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      const now = performance.now();
      const still = prefersStillness();
      const progress =
        still || this.#pane?.phase === null ? 1 : Math.min((now - this.#phaseBegan) / PHASE_MS, 1);
      const isGliding = this.#glide(
        still ? 1 : 1 - Math.exp(-Math.min(now - this.#lastPaint, 40) / this.#glideMs),
      );
      this.#lastPaint = now;
      this.#paint(progress);
      if (isGliding || progress < 1) this.#schedule();
      else delete this.canvas.dataset.moving;
    });
  }

  /** @param {number} part Moves each node this part of its way, and returns whether any has further to go. */
  #glide(part) {
    const { zoom, x, y } = this.camera;
    /** @type {Map<Spot | null, Dot>} */
    const dots = new Map();
    let furthest = 0;
    for (const spot of this.spots) {
      const at = this.#gliding.get(spot.key) ?? spot;
      at.x += (spot.x - at.x) * part;
      at.y += (spot.y - at.y) * part;
      at.radius += (spot.radius - at.radius) * part;
      furthest = Math.max(
        furthest,
        Math.abs(spot.x - at.x),
        Math.abs(spot.y - at.y),
        Math.abs(spot.radius - at.radius),
      );
      // Radii grow more slowly than distances, so zooming in makes room.
      const radius = at.radius * zoom ** 0.6;
      dots.set(spot, {
        spot,
        parent: dots.get(spot.parent) ?? null,
        x: at.x * zoom + x,
        y: at.y * zoom + y,
        radius,
      });
    }
    this.dots = [...dots.values()];
    return furthest * zoom > 0.25;
  }

  /** @param {number} progress */
  #paint(progress) {
    const { canvas, camera, dots } = this;
    const [context, pane, theme] = [canvas.getContext("2d", { alpha: false }), this.#pane, this.#theme];
    if (!context || !pane) return;
    const { clientWidth: width, clientHeight: height } = canvas;
    const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = theme.paper;
    context.fillRect(0, 0, width + 1, height + 1);
    const rows = this.#rows.map((y) => y * camera.zoom + camera.y);
    /** @type {Scene} */
    const scene = { context, theme, pane, players: this.#players, dots, rows, width, height, taken: [] };
    paintTree(scene);
    paintPath(scene, progress);
    paintNodes(scene);
    paintPhase(scene, progress);
    paintLabels(scene);
    const inspected = dots.find((dot) => dot.parent && dot.spot.node.id === pane.detail.id);
    if (inspected) ring(context, inspected, theme.accent, 4, 2.5);
    this.paints += 1;
  }
}
