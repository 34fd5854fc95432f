// Above a user's own tree: the move that its search plays, why, and how the search is set up.

import { find, findInput, html, update } from "./dom.js";

/** @import {Own} from "./types.js" */

/** @param {Own} own */
export function showOwn({ choice, settings, whyNoPhases, hasRounds }) {
  update(
    find("#own"),
    choice && html("h2", {}, "The search plays ", html("span", { id: "choice" }, choice.name)),
    choice && html("p", {}, choice.reason),
    html("dl", {}, ...settings.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)])),
    html("p", { class: "note" }, whyNoPhases),
  );
  find("#phases").hidden = find("#step-phase").hidden = whyNoPhases !== "";
  find("#step-simulation").hidden = find("label:has(#speed)").hidden = hasRounds;
  // The slowest speeds step through phases.
  findInput("#speed").min = whyNoPhases ? "2" : "0";
}
