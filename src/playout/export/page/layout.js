// Places a tree: one row per depth, with each subtree pushed against its neighbour as far as its outline allows.

/** @import {TreeNode} from "./types.js" */

/**
 * @typedef {object} Spot
 * @property {TreeNode} node
 * @property {number} key The same for the same line of moves, in any tree.
 * @property {Spot | null} parent
 * @property {Spot[]} children
 * @property {number} row
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 */

const MARGIN = { left: 52, right: 22, top: 58, bottom: 44 };
// The smallest radius and the gap between neighbours, from roomy to crowded.
const SPACINGS = [
  [4.5, 8],
  [3.4, 4],
  [2.6, 2],
  [2, 1],
  [1.4, 0.5],
];
const WIDEST_STRETCH = 3;

/** @type {(nodes: TreeNode[], width: number, height: number) => {spots: Spot[], rows: number[]}} */
export function layOut(nodes, width, height) {
  const spots = link(nodes);
  const depth = Math.max(...spots.map((spot) => spot.row));
  const room = Math.max(width - MARGIN.left - MARGIN.right, 50);
  const rows = rowHeights(depth, height);
  const largest = Math.max(Math.min(30, room / 15, ((rows[1] ?? height) - rows[0]) * 0.42), 8);
  const total = Math.max(nodes[0].visits, 1);
  let [left, right] = [0, 0];
  for (const [smallest, gap] of SPACINGS) {
    for (const spot of spots) {
      const share = spot.parent ? Math.min(spot.node.visits / total, 1) : 1;
      const pitch = spot.row ? rows[spot.row] - rows[spot.row - 1] : Infinity;
      spot.radius = Math.max(Math.min(largest * Math.sqrt(share), pitch * 0.45), smallest);
    }
    [left, right] = pack(spots, gap);
    if (right - left <= room) break;
  }
  const stretch = Math.min(room / (right - left), WIDEST_STRETCH);
  for (const spot of spots) {
    spot.x = MARGIN.left + room / 2 + (spot.x - (left + right) / 2) * stretch;
    spot.y = rows[spot.row];
    spot.radius *= Math.max(Math.min(stretch, 1), 0.6);
  }
  return { spots, rows };
}

/** @type {(depth: number, height: number) => number[]} Upper rows get more room: they hold the large nodes. */
function rowHeights(depth, height) {
  const weights = Array.from({ length: depth }, (_, row) => 1 + 2.5 / (row + 2));
  const unit = Math.min((height - MARGIN.top - MARGIN.bottom) / weights.reduce((a, b) => a + b, 0), 78);
  const rows = [MARGIN.top];
  for (const weight of weights) rows.push(rows[rows.length - 1] + weight * Math.max(unit, 3));
  return rows;
}

/** @param {TreeNode[]} nodes */
function link(nodes) {
  /** @type {Map<number, Spot>} */
  const byId = new Map();
  const keys = new Set();
  for (const node of nodes) {
    const parent = byId.get(node.parent) ?? null;
    let key = parent ? parent.key : 1;
    for (const letter of `${node.name}/`) key = (Math.imul(key, 1000003) + (letter.codePointAt(0) ?? 0)) | 0;
    while (keys.has(key)) key += 1;
    keys.add(key);
    /** @type {Spot} */
    const spot = { node, key, parent, children: [], row: parent ? parent.row + 1 : 0, x: 0, y: 0, radius: 0 };
    parent?.children.push(spot);
    byId.set(node.id, spot);
  }
  for (const spot of byId.values()) spot.children.sort((a, b) => a.node.order - b.node.order);
  return [...byId.values()];
}

/**
 * Sets each `x`, and returns the tree's left and right ends.
 * @type {(spots: Spot[], gap: number) => number[]}
 */
function pack(spots, gap) {
  /** @type {Map<Spot, {lefts: number[], rights: number[]}>} A subtree's reach in each row, from its top. */
  const outlines = new Map();
  for (const spot of spots.toReversed()) {
    /** @type {number[]} */
    const lefts = [];
    /** @type {number[]} */
    const rights = [];
    for (const child of spot.children) {
      const outline = outlines.get(child) ?? { lefts: [], rights: [] };
      const clearances = outline.lefts.slice(0, rights.length).map((left, row) => rights[row] + gap - left);
      child.x = Math.max(0, ...clearances);
      outline.lefts.forEach((left, row) => {
        lefts[row] ??= left + child.x;
        rights[row] = outline.rights[row] + child.x;
      });
    }
    const middle = (spot.children.at(-1)?.x ?? 0) / 2;
    for (const child of spot.children) child.x -= middle;
    // Cousins stand a little further apart than siblings.
    outlines.set(spot, {
      lefts: [-spot.radius, ...lefts.map((left) => left - middle)],
      rights: [spot.radius, ...rights.map((right, row) => right - middle + (row ? 0 : gap))],
    });
  }
  for (const spot of spots) spot.x = spot.parent ? spot.x + spot.parent.x : 0;
  return [
    Math.min(...spots.map((spot) => spot.x - spot.radius)),
    Math.max(...spots.map((spot) => spot.x + spot.radius)),
  ];
}
