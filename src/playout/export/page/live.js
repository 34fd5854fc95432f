// The connection to the server, which runs the search.

import { find } from "./dom.js";

/** @import {Send, Show} from "./types.js" */

const AUTOMATIC_COMMANDS = ["inspect", "set_budget"]; // sent as the pointer moves, or the window's size changes

/** This page's name and the one it had before a reload, by which the server finds its game again. */
function introduction() {
  const tab = crypto.randomUUID();
  const was = history.state?.tab ?? "";
  history.replaceState({ tab }, "");
  return new URLSearchParams({ tab, was });
}

/** @type {(show: Show) => Send} */
export function connect(show) {
  const socket = new WebSocket(`ws://${location.host}/socket?${introduction()}`);
  /** @type {string[]} */
  const early = [];
  let sent = 0;
  let isRefusal = false; // the banner is about one command, and not about a fault in the game
  socket.onopen = () => {
    for (const text of early.splice(0)) socket.send(text);
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "error") {
      showProblem(message.title, message.text);
      isRefusal = !message.text;
    } else {
      document.body.ariaBusy = String(message.handled !== sent || !!message.regrowing);
      show(message, message.handled === sent);
    }
  };
  socket.onclose = ({ code }) => {
    const wasTurnedAway = code === 1013; // the server has said why
    if (!wasTurnedAway) showProblem("The server has stopped. Start it again, then reload.", "");
    document.body.dataset.offline = "";
    find("#problem-close").textContent = "Reload";
    find("#problem-close").onclick = () => location.reload();
    for (const control of document.querySelectorAll("footer, header nav, #table, .pane-head"))
      control.setAttribute("inert", "");
  };
  find("#problem-close").onclick = () => {
    find("#problem").hidden = true;
  };
  return (type, values = {}) => {
    if (socket.readyState > WebSocket.OPEN) return;
    if (isRefusal && !AUTOMATIC_COMMANDS.includes(type)) find("#problem").hidden = true;
    const text = JSON.stringify({ type, ...values });
    sent += 1;
    document.body.ariaBusy = "true";
    if (socket.readyState === WebSocket.OPEN) socket.send(text);
    else early.push(text);
  };
}

/** @type {(title: string, text: string) => void} */
function showProblem(title, text) {
  find("#problem-title").textContent = title;
  find("#problem-text").textContent = text;
  find("#problem").hidden = false;
}
