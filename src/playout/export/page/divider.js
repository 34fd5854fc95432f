// The side panel's left edge, which is dragged to make room for a wide board or long names.

import { find } from "./dom.js";

const NARROWEST = 280;
const LARGEST_SHARE = 0.7; // of the window
/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: 40, ArrowRight: -40 };

export function connectDivider() {
  const divider = find("#divider");
  /** @param {number} wanted */
  const resize = (wanted) => {
    const width = Math.max(Math.min(wanted, LARGEST_SHARE * innerWidth), NARROWEST);
    document.body.style.setProperty("--side", `${width}px`);
  };
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) resize(innerWidth - clientX);
  };
  divider.onkeydown = (event) => {
    if (!(event.key in KEY_STEPS)) return;
    event.preventDefault();
    resize(find("aside").offsetWidth + KEY_STEPS[event.key]);
  };
}
