// Choosing, describing, renaming and merging aspects, beside the comments' topics.

import { forgetCards } from "./card.js";
import { ask, attempt, byId, element, refresh, say, state } from "./shared.js";

let shown = "";
let topicsAsked = false;
// Changes go to the server one at a time, in the order in which they were made.
let changes = Promise.resolve();

function change(path, body) {
  changes = changes.then(() =>
    attempt(async () => {
      await ask(path, body());
      forgetCards();
      await refresh();
    }),
  );
  return changes;
}

function aspectRow() {
  const name = element("input", { name: "name", ariaLabel: "Name" });
  const description = element("input", { name: "description", placeholder: "What it covers", ariaLabel: "Description" });
  const more = element("select", { ariaLabel: "Merge or remove" });
  const row = element("li", { className: "aspect" }, name, description, more);
  name.onchange = description.onchange = () =>
    change("aspects", () => ({ old: row.dataset.name, name: name.value, description: description.value }));
  more.onchange = () => {
    const [old, into] = [row.dataset.name, more.value];
    more.selectedIndex = 0;
    if (!into) change("aspects/remove", () => ({ name: old }));
    else if (confirm(`Move every label of “${old}” to “${into}”? They cannot be told apart afterwards.`))
      change("aspects", () => ({ old, name: into, merge: true }));
  };
  return row;
}

function fillRow(row, aspect, names) {
  const [name, description, more] = row.children;
  // A field in which the person is typing is left alone, unless its row is now another aspect's.
  const isOther = row.dataset.name !== aspect.name && names.includes(row.dataset.name);
  for (const field of [name, description]) {
    if (field !== document.activeElement || isOther) field.value = aspect[field.name];
  }
  row.dataset.name = aspect.name;
  const merges = names.filter((other) => other !== aspect.name).map((other) => new Option(`Merge into ${other}`, other));
  more.replaceChildren(new Option("More…"), ...merges, new Option("Remove", ""));
}

function topicRow(topic) {
  const use = element("button", { ariaLabel: `Use ${topic.name} as an aspect` }, "Use");
  use.dataset.name = topic.name;
  use.onclick = () => change("aspects", () => ({ name: topic.name, description: topic.words.slice(0, 4).join(", ") }));
  const share = element("span", { className: "note" }, ` in about ${Math.max(1, Math.round(100 * topic.share))}%`);
  const examples = topic.examples.map((text) => element("small", { dir: "auto", title: text }, `“${text}”`));
  const words = element("div", { dir: "auto" }, topic.words.join(", "));
  return element("li", {}, use, element("b", {}, topic.name), share, words, ...examples);
}

export async function enter() {
  if (topicsAsked) return;
  topicsAsked = true;
  let topics;
  while (!(topics = await ask("topics")).found) await new Promise((resolve) => setTimeout(resolve, 500));
  say("topics-waiting", topics.failure || (topics.found.length ? "" : "There are too few comments to find topics."));
  byId("topics").replaceChildren(...topics.found.map(topicRow));
  update();
}

export function update() {
  const { aspects } = state.overview;
  const names = aspects.map((aspect) => aspect.name);
  for (const use of byId("topics").querySelectorAll("button")) use.disabled = names.includes(use.dataset.name);
  const listed = JSON.stringify(aspects.map((aspect) => [aspect.name, aspect.description]));
  if (shown === listed) return;
  shown = listed;
  const list = byId("aspect-list");
  while (list.children.length > aspects.length) list.lastChild.remove();
  aspects.forEach((aspect, index) => fillRow(list.children[index] ?? list.appendChild(aspectRow()), aspect, names));
}

function addTyped() {
  const typed = Object.fromEntries(new FormData(byId("new-aspect")));
  byId("new-aspect").reset();
  return change("aspects", () => typed);
}

byId("new-aspect").onsubmit = (event) => {
  event.preventDefault();
  addTyped();
  event.target.elements.name.focus();
};
byId("start").onclick = async () => {
  if (byId("new-aspect").elements.name.value.trim()) addTyped();
  await changes;
  if (!state.overview.aspects.length) say("message", "Add at least one aspect first.");
  else if (byId("message").hidden) location.hash = "label";
};
