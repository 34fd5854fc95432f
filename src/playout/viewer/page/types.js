// The data that the server sends, as `report.py` and `session.py` write it.

/**
 * @typedef {object} TreeNode One path from the root. Its numbers are those of its last edge.
 * @property {number} id
 * @property {number} parent
 * @property {number} order
 * @property {number} depth
 * @property {string} name
 * @property {number} chooser
 * @property {number} visits
 * @property {number | null} mean
 * @property {number | null} proven
 * @property {number} tried
 * @property {boolean} end
 * @property {boolean} line
 * @property {boolean} repeated
 */

/** @typedef {[tag: string, attributes: Record<string, string | number>, text: string]} Shape */
/** @typedef {[x: number, y: number, width: number, height: number]} Area */
/** @typedef {[low: number, high: number]} Range */
/** @typedef {{name: string, players: number}} Game */
/** @typedef {{id: number, name: string}} Stop */

/**
 * @typedef {object} Position
 * @property {number | null} player
 * @property {number[] | null} scores
 * @property {string} text
 * @property {{width: number, height: number, shapes: Shape[]} | null} picture
 * @property {{name: string, area: Area | null}[]} moves
 */

/**
 * @typedef {Stop & {visits: number, mean: number | null, proven: number | null, cut: boolean,
 *   exploration: number | null}} Row `cut`: proven to be no better than another move.
 */

/**
 * @typedef {Row & {route: Stop[], chooser: number, parentVisits: number | null, position: Position,
 *   tried: number, children: Row[]}} Detail
 */

/**
 * @typedef {Stop & {chooser: number, parentVisits: number, before: [number, number], after: [number, number],
 *   tried: number, rivals: Row[]}} Step
 */

/**
 * @typedef {object} Simulation
 * @property {number[]} path
 * @property {Step[]} steps
 * @property {number[]} scores
 * @property {boolean} guided Whether the game's priors also had a say in selection.
 * @property {number} playoutLength
 * @property {string[]} playout
 * @property {Position[]} boards
 */

/** @typedef {{name: string, points: [rootVisits: number, visits: number, mean: number][]}} Series */

/**
 * @typedef {object} Lane
 * @property {number} simulations
 * @property {number | null} c
 * @property {Range} range
 * @property {TreeNode[]} nodes Parents come before their children.
 * @property {Stop[]} route
 * @property {Detail} detail
 * @property {Series[]} chart
 * @property {number | null} phase
 * @property {number[]} path
 * @property {Simulation | null} simulation
 */

/** @typedef {{share: number, mean: number | null, proven: number | null, rivals: Row[]}} Verdict */

/**
 * @typedef {object} Duel
 * @property {number} seat
 * @property {number} seconds
 * @property {number} turn
 * @property {boolean} engineMoves
 * @property {{name: string, player: number, verdict: Verdict | null}[]} log
 * @property {Detail} root
 */

/**
 * @typedef {object} Frame
 * @property {Game} game
 * @property {"watch" | "compare" | "play" | "saved"} mode
 * @property {boolean} running
 * @property {number} speed
 * @property {string} seed
 * @property {number} highestC
 * @property {boolean} loop
 * @property {number} limit
 * @property {string} notice
 * @property {Duel | null} duel
 * @property {Lane[]} lanes
 */

/** @typedef {(type: string, values?: Record<string, string | number | boolean>) => void} Send */
/** @typedef {(frame: Frame, isCurrent: boolean) => void} Show `isCurrent`: it reflects every command sent. */

export const [SELECT, EXPAND, SIMULATE, BACK_UP] = [0, 1, 2, 3];
export const FULL_SPEED = 7;
