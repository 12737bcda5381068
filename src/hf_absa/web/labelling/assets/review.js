// Searching the comments, and finding labels to change.

import { goThrough, leaveList } from "./card.js";
import { POLARITIES, ask, attempt, byId, counted, element, state } from "./shared.js";

const { words, kind, aspect, polarity } = byId("filters").elements;
let keys = [];
let requests = 0;
let typing = 0;
let shownAspects = "";
let wantsSearch = false;
let isFirstVisit = true;

function itemRow({ key, text, pairs, model }) {
  const tone = (value) => (POLARITIES.includes(value) ? value : "other");
  const tags = (pairs ?? []).map((pair) => element("span", { className: `key ${tone(pair[1])}-0` }, pair.join(" ")));
  const notes = [!pairs ? "not labelled" : !pairs.length && "no aspect", model && `by ${model}`].filter(Boolean);
  const legend = element("span", { className: "legend" }, ...tags, element("span", { className: "note" }, notes.join(", ")));
  const comment = element("span", { className: "text", dir: "auto" }, text);
  return element("li", {}, element("button", { onclick: () => goThrough([key]) }, comment, legend));
}

async function load(start = 0) {
  const mine = ++requests;
  const query = new URLSearchParams([...new FormData(byId("filters")), ["start", start]]);
  const { total, items } = await ask(`comments?${query}`);
  if (mine !== requests) return;
  if (!start) byId("listed").replaceChildren();
  keys = [...keys.slice(0, start), ...items.map((item) => item.key)];
  byId("listed").append(...items.map(itemRow));
  const unsorted = kind.value === "model" && state.overview.encoding ? " Their order may still change." : "";
  byId("found").textContent = `${counted(total, "comment")}.${unsorted}`;
  byId("more").hidden = keys.length >= total;
  byId("go-through").hidden = !total;
}

export async function enter() {
  leaveList();
  const { lists } = state.overview;
  if (wantsSearch) kind.value = "all";
  else if (isFirstVisit) kind.value = ["outdated", "model", "own"].find((name) => lists[name]) ?? "all";
  if (wantsSearch) words.select();
  wantsSearch = isFirstVisit = false;
  await load();
}

export function update() {
  const names = state.overview.aspects.map((one) => one.name);
  if (shownAspects === names.join()) return;
  shownAspects = names.join();
  aspect.replaceChildren(new Option("Any aspect", ""), ...names.map((name) => new Option(name, name)));
}

polarity.append(new Option("Any polarity", ""), ...POLARITIES.map((name) => new Option(name)));
byId("filters").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => attempt(load), 150);
};
byId("filters").onsubmit = async (event) => {
  event.preventDefault();
  clearTimeout(typing);
  await attempt(load);
  byId("go-through").focus();
};
byId("more").onclick = () => attempt(() => load(keys.length));
byId("go-through").onclick = () => goThrough([...keys]);

addEventListener("keydown", (event) => {
  const isReviewing = !byId("view-review").hidden;
  if (event.key === "Escape" && isReviewing) location.hash = "label";
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  if (isReviewing) words.select();
  else [wantsSearch, location.hash] = [true, "review"];
});
