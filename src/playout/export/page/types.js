// The data that the server sends, as `tree_data.py`, `position_data.py`, `phases.py` and the tabs write it.

/**
 * How a step comes about.
 * - choice: a player picks among the legal moves; sample: among the moves sampled so far.
 * - chance: an outcome with declared odds; draw: one whose odds are known only by how often it has come.
 * - joint: the searcher's part of a joint move; reply: the other seats' parts.
 * - rival: another seat's choice, made by what that seat knows and the searcher does not.
 * @typedef {"choice" | "rival" | "sample" | "chance" | "draw" | "joint" | "reply"} Way
 */

/** @typedef {"choice" | "chance" | "joint" | "end" | "horizon"} Kind What comes next at a node. */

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
 * @property {Kind} kind
 * @property {Way} way
 * @property {number | null} odds For a step that is drawn: its probability, or its share of the visits.
 * @property {boolean} line
 * @property {boolean} repeated
 */

/** @typedef {[tag: string, attributes: Record<string, string | number>, text: string]} Shape */
/** @typedef {[x: number, y: number, width: number, height: number]} Area */
/** @typedef {[low: number, high: number]} Range */
/** @typedef {{name: string, players: number, seats: string[], hidden: boolean, scoreRange: Range | null}} Game */
/** @typedef {{id: number, name: string}} Stop */

/**
 * @typedef {object} Position
 * @property {number | null} player A seat, CHANCE or SIMULTANEOUS.
 * @property {boolean} over
 * @property {boolean} varies Whether this is only what several possible positions have in common.
 * @property {boolean} guessed Whether what it shows of others' secrets is the search's guess.
 * @property {string[]} faults The errors that the game raised when it was asked to show itself.
 * @property {number[] | null} scores
 * @property {string} text
 * @property {string} question What the player to move is asked, if the game says.
 * @property {{width: number, height: number, shapes: Shape[]} | null} picture
 * @property {{name: string, area: Area | null}[]} moves
 */

/**
 * @typedef {object} Rule How a tree selects.
 * @property {string} name
 * @property {number} equivalence RAVE's.
 * @property {number} noise PUCT's.
 * @property {number} minimaxShare Lookahead's.
 * @property {number | null} shareOfRange c as a share of the range of the scores, or null if c is fixed.
 * @property {boolean} hasPriors
 * @property {boolean} movesVary Whether each move has its own N.
 * @property {boolean} revalues Whether a move's mean is the value of the position below it.
 */

/**
 * A move's terms in the rule. The `later` ones are RAVE's; `draw`, `sigma` and `policy` are Gumbel's at the root.
 * @typedef {Partial<Record<"c" | "parentVisits" | "prior" | "laterVisits" | "laterMean" | "laterShare"
 *   | "minimax" | "draw" | "sigma" | "policy" | "exploration" | "score", number>>} Terms
 */

/**
 * @typedef {Stop & {visits: number, mean: number | null, proven: number | null, cut: boolean,
 *   terms: Terms | null, odds: number | null}} Row `cut`: proven to be no better than another move.
 */

/**
 * @typedef {Row & {route: Stop[], chooser: number, parentVisits: number | null, position: Position,
 *   way: Way, kind: Kind, onward: Way, mover: number | null, isExample: boolean, areGuesses: boolean,
 *   tried: number, children: Row[], untried: Row[], others: {seat: number, rows: Row[]}[]}} Detail
 *   `onward`: the way of its children. `areGuesses`: whether they hang on what the searcher cannot see.
 */

/**
 * @typedef {Stop & {chooser: number, parentVisits: number, before: [number, number], after: [number, number],
 *   way: Way, byScore: boolean, isOutscored: boolean, odds: number | null, tried: number, rivals: Row[]}} Step
 */

/**
 * @typedef {{name: string, playoutShare: number, modelled: number[] | null, played: number[] | null}} Blend
 * @typedef {{seat: number, discount: number, terms: [reward: number, power: number][], hasMore: boolean,
 *   rest: number}} Discounted
 */

/**
 * @typedef {object} Simulation
 * @property {number[]} path
 * @property {Step[]} steps
 * @property {number[]} scores
 * @property {boolean} redrawn Whether each simulation plays down from the root, and may meet other moves.
 * @property {boolean} guessed Whether it began by guessing the hidden information.
 * @property {"over" | "proven" | "horizon" | "either" | "valued" | "unseen"} ending
 *   "either": the end or the horizon. "unseen": a model's search has kept no playout.
 * @property {Blend | null} blend
 * @property {Discounted | null} discounted
 * @property {boolean} isCycle Whether the path ends at a position that it has passed.
 * @property {number} playoutLength
 * @property {string[]} playout
 * @property {Position[]} boards
 */

/** @typedef {{name: string, points: [rootVisits: number, visits: number, mean: number][]}} Series */

/**
 * @typedef {object} Pane
 * @property {number} simulations
 * @property {number | null} c
 * @property {number | null} nodeCount Counted only in a loop, and only to one past its limit.
 * @property {Rule} rule
 * @property {Range} range
 * @property {TreeNode[]} nodes Parents come before their children.
 * @property {Stop[]} route
 * @property {Detail} detail
 * @property {Series[]} chart
 * @property {number | null} phase
 * @property {number[]} path
 * @property {Simulation | null} simulation
 */

/** @typedef {{share: number, mean: number | null, proven: number | null, rivals: Row[], way: Way, instead: string | null}} Verdict */
/** @typedef {{name: string, player: number, yours: boolean, verdict: Verdict | null, ply: number}} Played */

/**
 * @typedef {object} Play
 * @property {number} seat
 * @property {number} seconds
 * @property {number} turn
 * @property {boolean} personMoves
 * @property {boolean} engineMoves
 * @property {number | null} mover
 * @property {boolean} sampled
 * @property {boolean} hasLuck
 * @property {boolean} canUndo
 * @property {boolean} canResign
 * @property {number | null} resigned The seat that has resigned.
 * @property {number} ply Which of the game's positions is on the board.
 * @property {number} lastPly
 * @property {string} remark
 * @property {string} note About the record that has been opened.
 * @property {Played[]} log The entries from `logStart` on, of `logLength` in all, each with the ply that it leads to.
 * @property {number} logStart
 * @property {number} logLength
 * @property {Detail} root
 */

/**
 * @typedef {object} Own What is said of a user's own tree.
 * @property {{name: string, reason: string} | null} choice
 * @property {[heading: string, text: string][]} settings
 * @property {number} trials The optimiser's simulations, which are not in the tree.
 * @property {string} whyNoPhases
 * @property {boolean} hasRounds Whether it can only be searched a whole budget at a time.
 */

/**
 * @typedef {object} Frame The optional parts belong to some modes.
 * @property {Game} game
 * @property {"watch" | "compare" | "play" | "tree" | "saved"} mode
 * @property {boolean} running
 * @property {number} speed
 * @property {string} notice
 * @property {Pane[]} panes
 * @property {boolean} [regrowing] Whether the trees are on their way back to the size they had before a slider moved.
 * @property {string} [seed]
 * @property {number} [highestC]
 * @property {boolean} [loop]
 * @property {number} [limit]
 * @property {Play | null} [play]
 * @property {Own} [own]
 */

/** @typedef {(type: string, values?: Record<string, string | number | boolean>) => void} Send */
/** @typedef {(frame: Frame, isCurrent: boolean) => void} Show `isCurrent`: it reflects every command sent. */

export const [SELECT, EXPAND, SIMULATE, BACK_UP] = [0, 1, 2, 3];
export const [CHANCE, SIMULTANEOUS] = [-1, -2];
/** @param {Way} way */
export const isLuck = (way) => way === "chance" || way === "draw";
export const [EVERY_SEAT, NO_SEAT] = [-1, -2];
export const FULL_SPEED = 7;
