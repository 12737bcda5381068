// Shows the view that the address names, and keeps the overview fresh.

import * as aspects from "./aspects.js";
import * as label from "./card.js";
import * as review from "./review.js";
import { attempt, byId, counted, number, refresh, say, state } from "./shared.js";
import * as train from "./train.js";

const VIEWS = { aspects, label, review, train };
let current = null;
let notice = "";

function route() {
  if (!state.overview) return;
  const wanted = location.hash.slice(1);
  current = !state.overview.aspects.length ? "aspects" : Object.hasOwn(VIEWS, wanted) ? wanted : "label";
  history.replaceState(null, "", `#${current}`);
  byId("reading").hidden = true;
  for (const name of Object.keys(VIEWS)) byId(`view-${name}`).hidden = name !== current;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
  VIEWS[current].update();
  attempt(VIEWS[current].enter);
}

document.addEventListener("overview", () => {
  const { lists, comments, file, encoding } = state.overview;
  const byModel = lists.model ? `, and ${number(lists.model)} by a model` : "";
  say("tally", `${number(lists.own)} of ${counted(comments, "comment")} labelled${byModel} · ${file}`);
  say("encoding", encoding);
  if (current) VIEWS[current].update();
  else route();
  if (notice !== state.overview.notice) say("message", (notice = state.overview.notice));
});
addEventListener("hashchange", route);

for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, state.overview ? 1500 : 300));
}
