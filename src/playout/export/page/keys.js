// The keyboard. The dialog in index.html lists the same keys.

import { changeSpeed } from "./controls.js";
import { find } from "./dom.js";
import { hasDirections } from "./play_panel.js";

/** @import {PaneView} from "./pane_view.js" */
/** @import {Send} from "./types.js" */

/** @type {Record<string, string>} */
const BUTTONS = {
  " ": "#run",
  n: "#step-phase",
  s: "#step-simulation",
  r: "#restart",
  u: "#undo",
  home: "#first",
  ",": "#earlier",
  ".": "#later",
  end: "#last",
  t: "#theme",
  "?": "#help",
};
/** @type {Record<string, [number, number]>} */
const PANS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

/** @type {(send: Send, activeView: () => PaneView | undefined) => void} */
export function connectKeys(send, activeView) {
  document.addEventListener("keydown", (event) => {
    const view = activeView();
    if (!view || belongsElsewhere(event)) return;
    const action = actionFor(event, view, send);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** @param {KeyboardEvent} event Whether the browser, or the control that has the focus, uses this key. */
function belongsElsewhere({ key, target, ctrlKey, metaKey, altKey, defaultPrevented }) {
  // Many Mac layouts type square brackets with the Option key.
  const isShortcut = ctrlKey || metaKey || (altKey && key !== "[" && key !== "]");
  if (isShortcut || defaultPrevented || !(target instanceof Element)) return true;
  if (target.closest("dialog, select, [type=number], [type=text]")) return true;
  if (target.matches("[type=range]")) return key in PANS || key === "Home" || key === "End";
  return target.matches("button, input") && ["Enter", " "].includes(key);
}

/** @type {(event: KeyboardEvent, view: PaneView, send: Send) => (() => void) | undefined} */
function actionFor({ key, shiftKey, target }, view, send) {
  const { camera } = view.tree;
  if (key in PANS && !shiftKey && !(target instanceof HTMLCanvasElement) && hasDirections())
    return () => send("play_named", { name: key.slice("Arrow".length) });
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
