// Puts the page together. It only draws: every number comes from the engine.

import { showCharts } from "./charts.js";
import { RAMP } from "./colors.js";
import { connectControls, enterMode, showControls } from "./controls.js";
import { connectDivider } from "./divider.js";
import { find, findInput, onPress, update } from "./dom.js";
import { brief, player, setGame, setScoreRange } from "./format.js";
import { setRule } from "./formula.js";
import { connectKeys } from "./keys.js";
import { connect, remember } from "./live.js";
import { showNode } from "./node_panel.js";
import { showOwn } from "./own_panel.js";
import { PaneView } from "./pane_view.js";
import { showPhase } from "./phase_panel.js";
import { connectBoard, showPlay } from "./play_panel.js";
import { browse } from "./saved.js";
import { isLuck } from "./types.js";

/** @import {Use} from "./pane_view.js" */
/** @import {Frame} from "./types.js" */

const NODES_PER_PIXEL = 0.5;

/** @type {PaneView[]} */
export const views = [];
/** @type {Frame | null} */
let latest = null;
let active = 0; // the tree that the panels describe
/** @type {number | null} The tree with the node that was last clicked, to which the panels return. */
let chosen = null;
let budget = 0;
let isEntering = false; // the view that the address names has been asked for

/** @type {(frame: Frame, isCurrent: boolean) => void} */
function show(frame, isCurrent) {
  // A game's session starts paused in Watch. Ask for the view that the address names, and wait for its frame.
  // A user's own tree has another mode, and stays paused.
  if (!latest && frame.mode === "watch" && !(isEntering && isCurrent)) {
    if (!isEntering)
      enterMode(send, ["compare", "play"].find((mode) => location.hash === `#${mode}`) ?? "watch");
    isEntering = true;
    return;
  }
  if (latest?.mode !== frame.mode) enter(frame);
  latest = frame;
  setScoreRange(frame.panes[0].range);
  for (const view of views) view.show(frame, isCurrent);
  showControls(frame, isCurrent);
  showPanels();
}

/** @param {Frame} frame */
function enter({ mode, panes, game }) {
  const { name, hasPriors, movesVary } = panes[0].rule;
  document.body.classList.toggle("many-terms", mode !== "play" && (name !== "UCT" || hasPriors || movesVary));
  setGame(game);
  document.body.dataset.mode = mode;
  document.body.dataset.rule = name;
  document.title = `${game.name} · Playout`;
  find("#game").textContent = game.name;
  if (mode !== "saved" && mode !== "tree") history.replaceState(history.state, "", `#${mode}`);
  for (const view of views.splice(0)) view.element.remove();
  views.push(...panes.map((_, index) => new PaneView(index, send, (use) => activate(index, use))));
  [active, chosen] = [views.length - 1, null];
}

/** @type {(index: number, use: Use) => void} */
function activate(index, use) {
  if (use === "choose") chosen = index;
  if (use === "release") chosen = null;
  const next = use === "leave" ? (chosen ?? active) : index;
  if (active === next) return;
  active = next;
  showPanels();
}

function showPanels() {
  if (!latest) return;
  const { game, play, own, running, panes } = latest;
  const pane = panes[active];
  for (const view of views)
    view.element.classList.toggle("active", views.length > 1 && view.index === active);
  setRule(pane.rule);
  if (own) showOwn(own);
  showPhase(pane, game.players, running);
  showNode(pane, game);
  showCharts(pane);
  if (play) showPlay(play, game, running);
  update(find("#low"), brief(pane.range[0]));
  update(find("#high"), brief(pane.range[1]));
  const outcomes = pane.nodes.some((node) => node.way === "chance");
  const whose = `mean for the player who chose the move${outcomes ? ` (an outcome's: for ${player(0)})` : ""}`;
  update(find("#whose"), game.players > 1 ? whose : "mean score");
  for (const kind of ["chance", "joint", "horizon"])
    find(`#key-${kind}`).hidden = !pane.nodes.some((node) => node.kind === kind);
  find("#key-guess").hidden = !game.hidden || game.players === 1;
  find("#key-drawn").hidden = !pane.nodes.some((node) => isLuck(node.way));
  find("#key-proven").hidden = !pane.nodes.some((node) => node.proven !== null && node.kind !== "end");
  find("#key-repeated").hidden = !pane.nodes.some((node) => node.repeated);
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  for (const view of views) view.tree.changeTheme();
}

/** Asks for as many nodes as the stage has room for. */
function fitBudget() {
  const nodes = Math.min(
    Math.max(20 * Math.round((find("#stage").clientWidth * NODES_PER_PIXEL) / 20), 200),
    800,
  );
  if (nodes === budget) return;
  budget = nodes;
  send("set_budget", { nodes });
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
setTheme(history.state?.isDark ?? darkness.matches);
darkness.onchange = () => setTheme(darkness.matches);
find("#theme").onclick = () => {
  const isDark = document.documentElement.dataset.theme !== "dark";
  setTheme(isDark);
  if (!saved) remember({ isDark });
};
find("#help").onclick = () => /** @type {HTMLDialogElement} */ (find("#keys")).showModal();
find("#ramp").style.background = RAMP;

const saved = document.querySelector("#saved")?.textContent;
const send = saved ? browse(JSON.parse(saved), show) : connect(show);
connectControls(send);
connectBoard(send);
connectDivider();
connectKeys(send, () => views[active]);
onPress(find("aside"), "node", (id) => views[active].select(id));
onPress(find("aside"), "open", (id) => views[active].open(id));
const heat = findInput("#heat");
heat.checked = history.state?.hasHeat ?? true;
heat.onchange = () => {
  remember({ hasHeat: heat.checked });
  showPanels();
};
fitBudget();
new ResizeObserver(() => requestAnimationFrame(fitBudget)).observe(find("#stage"));
new ResizeObserver(() => requestAnimationFrame(showPanels)).observe(find("aside"));
