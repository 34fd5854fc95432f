// The keyboard. The dialog in index.html lists the same keys.

import { changeSpeed } from "./controls.js";
import { find } from "./dom.js";

/** @import {PaneView} from "./pane_view.js" */

/** @type {Record<string, string>} */
const BUTTONS = {
  " ": "#run",
  n: "#step-phase",
  s: "#step-simulation",
  r: "#restart",
  u: "#undo",
  t: "#theme",
  "?": "#help",
};
/** @type {Record<string, [number, number]>} */
const PANS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

/** @param {() => PaneView | undefined} activeView */
export function connectKeys(activeView) {
  document.addEventListener("keydown", (event) => {
    const view = activeView();
    if (!view || belongsElsewhere(event)) return;
    const action = actionFor(event, view);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** @param {KeyboardEvent} event Whether the browser, or the control that has the focus, uses this key. */
function belongsElsewhere({ key, target, ctrlKey, metaKey, altKey, defaultPrevented }) {
  if (ctrlKey || metaKey || altKey || defaultPrevented || !(target instanceof Element)) return true;
  if (target.closest("dialog, select, [type=number], [type=text]")) return true;
  if (target.matches("[type=range]")) return key in PANS;
  return target.matches("button, input") && ["Enter", " "].includes(key);
}

/** @param {string} arrow The person's move that is called up, down, left or right. */
const directionMove = (arrow) =>
  document.querySelector(`[data-mode=play] #table [aria-label="Play ${arrow.slice("Arrow".length)}" i]`);

const hasDirections = () => Object.keys(PANS).some(directionMove);

/** @type {(event: KeyboardEvent, view: PaneView) => (() => void) | undefined} */
function actionFor({ key, shiftKey, target }, view) {
  const { camera } = view.tree;
  if (key in PANS && !shiftKey && !(target instanceof HTMLCanvasElement) && hasDirections()) {
    const move = directionMove(key);
    return () => move?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
  if (key in PANS) return shiftKey ? () => camera.pan(...PANS[key]) : () => view.walk(key);
  const selector = BUTTONS[key.toLowerCase()];
  if (selector) return find(selector).offsetParent ? () => find(selector).click() : undefined;
  return {
    "[": () => changeSpeed(-1),
    "]": () => changeSpeed(1),
    "+": () => camera.zoomBy(1.5),
    "=": () => camera.zoomBy(1.5),
    "-": () => camera.zoomBy(1 / 1.5),
    0: () => camera.fit(),
    Enter: () => view.open(view.pane?.detail.id ?? 0),
    Escape: () => view.open(0),
  }[key];
}
