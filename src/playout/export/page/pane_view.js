// A tree with its heading and slider, and the selection that the pointer and the keys move through it.

import { find, findInput, html, onPress, update } from "./dom.js";
import { brief, count } from "./format.js";
import { routeLinks } from "./node_panel.js";
import { TreeCanvas } from "./tree_canvas.js";
import { FULL_SPEED } from "./types.js";

/** @import {Frame, Pane, Send} from "./types.js" */

/** @typedef {"point" | "leave" | "choose" | "release"} Use What has just been done to a tree's nodes. */

/** @type {(nodes: number, limit: number) => string} A tree may have passed the limit before the loop began. */
const nodesOf = (nodes, limit) =>
  nodes > limit ? `over ${count(limit)} nodes` : `${count(nodes)} of ${count(limit)} nodes`;

export class PaneView {
  /** @type {Pane | null} */
  pane = null;
  #selected = 0;
  #asked = 0; // the node that the server was last asked to inspect

  /**
   * @param {number} index
   * @param {Send} send
   * @param {(use: Use) => void} onUse
   */
  constructor(index, send, onUse) {
    this.index = index;
    this.send = send;
    this.onUse = onUse;
    const template = /** @type {HTMLTemplateElement} */ (find("#pane"));
    this.element = find(".pane", document.importNode(template.content, true));
    find("#panes").append(this.element);
    this.slider = findInput(".c", this.element);
    const canvas = /** @type {HTMLCanvasElement} */ (find("canvas", this.element));
    const tree = new TreeCanvas(canvas);
    this.tree = tree;

    /** @param {MouseEvent} event */
    const under = (event) => tree.spotAt(event.offsetX, event.offsetY)?.node.id ?? 0;
    canvas.addEventListener("pointermove", (event) => {
      if (tree.camera.isHeld) return;
      const id = under(event);
      canvas.style.cursor = id ? "pointer" : "";
      onUse(id ? "point" : "leave");
      this.#inspect(id || this.#selected);
    });
    canvas.addEventListener("pointerleave", () => {
      onUse("leave");
      this.#inspect(this.#selected);
    });
    canvas.addEventListener("focus", () => onUse("point"));
    canvas.addEventListener("click", (event) => tree.camera.dragged || this.select(under(event)));
    canvas.addEventListener("dblclick", (event) =>
      under(event) ? this.open(under(event)) : tree.camera.fit(),
    );
    find(".in", this.element).onclick = () => tree.camera.zoomBy(1.5);
    find(".out", this.element).onclick = () => tree.camera.zoomBy(1 / 1.5);
    find(".fit", this.element).onclick = () => tree.camera.fit();
    onPress(find(".route", this.element), "node", (id) => this.open(id));
    this.slider.oninput = () => send("set_c", { pane: index, c: this.slider.valueAsNumber });
  }

  /** @type {(frame: Frame, isCurrent: boolean) => void} */
  show(frame, isCurrent) {
    const pane = frame.panes[this.index];
    this.pane = pane;
    this.tree.show(
      pane,
      frame.game.players,
      frame.running && Boolean(frame.play || frame.speed === FULL_SPEED || frame.regrowing),
    );
    const trials = frame.own?.trials ?? 0;
    const total = frame.play ? frame.play.root.visits : pane.simulations + trials;
    update(
      find(".count", this.element),
      html("b", {}, count(total)),
      total === 1 ? " simulation" : " simulations",
      trials > 0 && `, ${count(trials)} of them by the optimiser`,
      pane.nodeCount !== null && `, ${nodesOf(pane.nodeCount, frame.limit ?? 0)}`,
    );
    update(find(".route", this.element), ...(pane.nodes[0].depth ? routeLinks(pane.route) : []));
    if (pane.c === null || frame.highestC === undefined) return;
    find("output", this.element).textContent = brief(pane.c);
    this.slider.max = String(frame.highestC);
    this.slider.step = String(Number((frame.highestC / 200).toPrecision(3)));
    if (isCurrent) this.slider.valueAsNumber = pane.c;
  }

  /** @param {number} id 0 for none. */
  select(id) {
    this.#selected = id;
    this.onUse(id ? "choose" : "release");
    this.#inspect(id);
  }

  /** @param {number} id 0 for the root. */
  open(id) {
    this.#selected = 0;
    this.onUse(id ? "choose" : "release");
    this.#asked = 0;
    this.send("open", { pane: this.index, node: id });
  }

  /** @param {string} arrow */
  walk(arrow) {
    const { spots } = this.tree;
    const here = spots.find((spot) => spot.node.id === (this.#selected || this.pane?.detail.id)) ?? spots[0];
    if (arrow === "ArrowUp" && !here.parent) {
      if (here.node.depth) this.open(here.node.parent);
      return;
    }
    const row = spots.filter((spot) => spot.row === here.row).sort((a, b) => a.x - b.x);
    const next = {
      ArrowUp: here.parent,
      ArrowDown: here.children.toSorted((a, b) => b.node.visits - a.node.visits)[0],
      ArrowLeft: row[row.indexOf(here) - 1],
      ArrowRight: row[row.indexOf(here) + 1],
    }[arrow];
    if (next) this.select(next.node.id);
    else if (arrow === "ArrowDown" && here.node.tried) this.open(here.node.id);
  }

  /** @param {number} id */
  #inspect(id) {
    if (id !== this.#asked) this.send("inspect", { pane: this.index, node: id });
    this.#asked = id;
  }
}
