// The tabs and the bar of controls. They send commands, and show what the server says is so.

import { find, findInput, html, prefersStillness, update } from "./dom.js";
import { player } from "./format.js";
import { EVERY_SEAT, NO_SEAT } from "./types.js";

/** @import {Frame, Send} from "./types.js" */

const SPEEDS = [
  "1 phase/s",
  "3 phases/s",
  "2 simulations/s",
  "10 simulations/s",
  "50 simulations/s",
  "500 simulations/s",
  "10k simulations/s",
  "full speed",
];
const [speed, loop, limit, seat, seconds] = ["#speed", "#loop", "#limit", "#seat", "#seconds"].map((id) =>
  findInput(id),
);
const tabs = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-view]"));
let isRunning = false;
let isBrowsingSeats = false; // a closed menu changes at each arrow key, so a seat is taken only at Enter or on leaving

/** @param {Send} send */
export function connectControls(send) {
  find("#run").onclick = () => send(isRunning ? "pause" : "run");
  for (const command of ["step_phase", "step_simulation", "restart", "reseed", "undo", "resign"]) {
    find(`#${command.replace("_", "-")}`).onclick = () => send(command);
  }
  for (const tab of tabs) tab.onclick = () => enterMode(send, tab.dataset.view ?? "");
  speed.oninput = () => send("set_speed", { speed: speed.valueAsNumber });
  for (const input of [loop, limit]) {
    input.onchange = () =>
      limit.reportValidity() && send("set_loop", { loop: loop.checked, limit: limit.valueAsNumber });
  }
  const takeSeat = () => {
    isBrowsingSeats = false;
    send("set_seat", { seat: Number(seat.value) });
    // In the menu, the keys of the game would change the seat again.
    find("#turn").focus({ preventScroll: true });
  };
  seat.onchange = () => isBrowsingSeats || takeSeat();
  seat.onkeydown = (event) => {
    if (event.key === "Enter" && isBrowsingSeats) {
      event.preventDefault();
      takeSeat();
    } else isBrowsingSeats = !event.altKey && (isBrowsingSeats || /^(Arrow|Home|End|Page)/.test(event.key));
  };
  seat.onpointerdown = () => {
    isBrowsingSeats = false;
  };
  seat.onblur = () => {
    if (isBrowsingSeats) send("set_seat", { seat: Number(seat.value) });
    isBrowsingSeats = false;
  };
  for (const field of [limit, seconds])
    field.onkeydown = ({ key }) => {
      if (key === "Enter" && field.reportValidity()) field.blur();
    };
  // A control that was clicked gives up the focus, or else Space would press it again.
  document.addEventListener("click", ({ detail }) => {
    if (detail > 0) releaseFocus();
  });
  seconds.onchange = () =>
    seconds.reportValidity() && send("set_seconds", { seconds: seconds.valueAsNumber });
}

function releaseFocus() {
  const control = document.activeElement;
  if (control?.matches("button, .target, [type=checkbox]") && !control.closest("dialog"))
    /** @type {HTMLElement} */ (control).blur();
}

/** @type {(send: Send, mode: string) => void} A view starts to run by itself, unless motion is unwelcome. */
export function enterMode(send, mode) {
  send("set_mode", { mode });
  if (!prefersStillness()) send("run");
}

/** @param {number} steps */
export function changeSpeed(steps) {
  speed.stepUp(steps);
  speed.dispatchEvent(new Event("input"));
}

/** @type {(frame: Frame, isCurrent: boolean) => void} */
export function showControls(frame, isCurrent) {
  const { play, game } = frame;
  isRunning = frame.running;
  update(find("#run"), isRunning ? "Pause" : play ? "Think" : "Run");
  update(find("#speed-name"), SPEEDS[frame.speed]);
  update(find("#reseed"), `Seed ${frame.seed} ↻`);
  update(find("#notice"), frame.notice);
  for (const tab of tabs) tab.setAttribute("aria-current", String(tab.dataset.view === frame.mode));
  // An older frame would pull a control back from where it has just been put.
  if (!isCurrent) return;
  speed.valueAsNumber = frame.speed;
  loop.checked = frame.loop ?? false;
  if (frame.limit && document.activeElement !== limit) limit.valueAsNumber = frame.limit;
  if (!play) return;
  update(
    seat,
    ...Array.from({ length: game.players }, (_, index) => html("option", { value: index }, player(index))),
    game.players > 1 && html("option", { value: EVERY_SEAT }, "every side"),
    html("option", { value: NO_SEAT }, "no side"),
  );
  if (!isBrowsingSeats && seat.value !== String(play.seat)) seat.value = String(play.seat);
  if (document.activeElement !== seconds) seconds.valueAsNumber = play.seconds;
}
