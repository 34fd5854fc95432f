// Stands in for the server in an exported page, whose tree is part of the file.

/** @import {Detail, Game, Own, Range, Rule, Send, Shape, Show, TreeNode} from "./types.js" */

/** @typedef {{game: Game, own: Own, range: Range, rule: Rule, nodes: TreeNode[], details: Record<number, Detail>, shapes: Shape[]}} Saved */

const ROWS = 30;

/** @type {(saved: Saved, show: Show) => Send} */
export function browse({ game, own, range, rule, nodes, details, shapes }, show) {
  for (const { position } of Object.values(details)) {
    // The file holds each shape once, and pictures refer to it by number.
    if (position.picture)
      position.picture.shapes = position.picture.shapes.map((number) => shapes[Number(number)]);
  }
  const byId = new Map(nodes.map((node) => [node.id, node]));
  let [top, inspected, budget] = [nodes[0], nodes[0], 400];

  /** The file lists nodes by importance, so the first ones below `top` are those to draw. */
  function subtree() {
    const kept = new Set(details[inspected.id].route.map((stop) => stop.id));
    const shown = new Map([[top.id, top]]);
    for (const node of nodes) {
      const fits = (shown.size < budget || kept.has(node.id)) && node.depth <= top.depth + ROWS;
      if (fits && shown.has(node.parent)) shown.set(node.id, node);
    }
    return [...shown.values()];
  }

  return (type, values = {}) => {
    const node = byId.get(Number(values.node));
    if (type === "set_budget") budget = Number(values.nodes);
    if (type === "open") top = node ?? nodes[0];
    if (type === "open" || type === "inspect") inspected = node ?? (values.node ? inspected : top);
    const pane = {
      simulations: nodes[0].visits,
      c: null,
      nodeCount: null,
      rule,
      range,
      nodes: subtree(),
      route: details[top.id].route,
      detail: details[inspected.id],
      chart: [],
      phase: null,
      path: [],
      simulation: null,
    };
    document.body.ariaBusy = "false";
    show({ game, own, mode: "saved", panes: [pane], running: false, speed: 0, notice: "" }, true);
  };
}
