// The connection to the server, which runs the search.

import { find } from "./dom.js";

/** @import {Send, Show} from "./types.js" */

// Sent as the pointer moves, or the window's size changes. Any other clears the banner.
const AUTOMATIC_COMMANDS = ["inspect", "set_budget"];

const NAMES_KEPT = 8; // a quick reload may come before the server has heard the latest name

/** @param {Record<string, unknown>} values They outlive a reload of this page. */
export function remember(values) {
  if (Object.entries(values).some(([name, value]) => history.state?.[name] !== value))
    history.replaceState({ ...history.state, ...values }, "");
}

/** This page's name and those it had before its reloads, by which the server finds its game again. */
function introduction() {
  const tab = crypto.randomUUID();
  const { names = [], hasPlayed } = history.state ?? {};
  remember({ names: [tab, ...names].slice(0, NAMES_KEPT) });
  return new URLSearchParams({ tab, was: names.join(","), played: hasPlayed ? "yes" : "" });
}

/** @type {(show: Show) => Send} */
export function connect(show) {
  const socket = new WebSocket(`ws://${location.host}/socket?${introduction()}`);
  /** @type {string[]} */
  const early = [];
  let sent = 0;
  let isSettled = false; // the commands with which the page opens have been answered
  socket.onopen = () => {
    for (const text of early.splice(0)) socket.send(text);
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "error") {
      showProblem(message.title, message.text);
    } else {
      document.body.ariaBusy = String(message.handled !== sent || !!message.regrowing);
      if (message.play) remember({ hasPlayed: message.play.lastPly > 0 });
      show(message, message.handled === sent);
      isSettled ||= message.handled === sent;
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
    if (isSettled && !AUTOMATIC_COMMANDS.includes(type)) find("#problem").hidden = true;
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
