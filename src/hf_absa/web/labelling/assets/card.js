// Labelling one comment at a time.

import { POLARITIES, ask, attempt, byId, counted, describe, element, refresh, say, state } from "./shared.js";

// An aspect's three keys are one column of the keyboard.
const KEYS = ["1234567890", "QWERTYUIOP", "ASDFGHJKL;"];
const TAB = (sessionStorage.tab ??= crypto.randomUUID());
const MOST_UNDOS = 100;
const WAITING = "Waiting for the suggestion…";

let card = null;
let queue = []; // keys from a review list, which come before the server's own choice
let reviewing = false;
let busy = false;
let cursor = -1;
let shownAspects = "";
let done = JSON.parse(sessionStorage.done ?? "[]"); // what can be undone, also after a reload

function remember(actions) {
  done = actions.slice(-MOST_UNDOS);
  sessionStorage.done = JSON.stringify(done);
}

export function forgetCards() {
  card = null;
  remember([]);
}

// Opening Review ends a list that was being gone through.
export function leaveList() {
  if (reviewing) [card, queue, reviewing] = [null, [], false];
}

export function goThrough(keys) {
  [card, queue] = [null, keys];
  location.hash = "label";
}

async function advance() {
  card = null;
  const slow = setTimeout(() => say("last", WAITING), 300);
  try {
    if (queue.length) [card, reviewing] = [await ask(`card?key=${queue.shift()}`), true];
    else if (reviewing) [reviewing, location.hash] = [false, "review"];
    else card = await ask("next", { tab: TAB });
    byId("finished").hidden = Boolean(card) || location.hash !== "#label";
  } finally {
    clearTimeout(slow);
    byId("card").hidden = !card;
    if (byId("last").textContent === WAITING) say("last", "");
    cursor = -1;
    update();
    byId("comment").scrollTop = 0;
    scrollTo(0, 0);
  }
}

// One thing at a time, so that a key that is pressed twice cannot answer a comment that nobody has seen.
async function act(action) {
  if (busy) return;
  busy = true;
  await attempt(action);
  busy = false;
  refresh();
}

async function save(pairs) {
  const answered = { ...card, pairs };
  try {
    remember([...done, { card: answered, revision: await ask("answer", answered) }]);
  } catch (error) {
    if (error.saved) card.saved = error.saved;
    // Another tab may have renamed an aspect, which then has no button to take it off.
    await refresh();
    card.pairs = card.pairs.filter(([name]) => state.overview.aspects.some((aspect) => aspect.name === name));
    update();
    throw error;
  }
  say("last", `Saved as ${describe(pairs)}: ${answered.text}`);
  await advance();
}

const ACTIONS = {
  async save() {
    // Out of habit, Enter would give a comment with no suggestion no aspect.
    if (card.pairs.length || card.suggested || card.saved) await save(card.pairs);
    else say("last", "Nothing is chosen yet. Choose an aspect, or No aspect.");
  },
  nothing: () => save([]),
  clear() {
    card.pairs = [];
    update();
  },
  async skip() {
    if (!reviewing) await ask("skip", { key: card.key, skipped: true });
    remember([...done, { card }]);
    say("last", `Skipped: ${card.text}`);
    await advance();
  },
  async undo() {
    const last = done.at(-1);
    if (!last) return;
    const request = last.revision ? ["undo", { revision: last.revision }] : ["skip", { key: last.card.key, skipped: false }];
    await ask(...request).finally(() => remember(done.slice(0, -1)));
    if (reviewing && card) queue.unshift(card.key);
    card = last.card;
    byId("finished").hidden = true;
    say("last", "Undone. Here is that comment again.");
    update();
  },
};

const run = (name) => (card || name === "undo") && act(ACTIONS[name]);
const has = (name, polarity) => card.pairs.some((pair) => pair[0] === name && pair[1] === polarity);

function toggle(row, polarity) {
  const name = state.overview.aspects[row]?.name;
  if (busy || !card || name === undefined) return;
  const others = card.pairs.filter((pair) => pair[0] !== name);
  card.pairs = polarity && !has(name, polarity) ? [...others, [name, polarity]] : others;
  update();
}

function choiceRow({ name, description }, row) {
  const buttons = POLARITIES.map((polarity, column) => {
    const key = KEYS[column][row] ? [element("kbd", {}, KEYS[column][row])] : [];
    const properties = { className: `${polarity}-0`, ariaLabel: `${name} ${polarity}`, tabIndex: -1 };
    const button = element("button", properties, ...key, polarity, element("small"));
    button.onclick = () => toggle(row, polarity);
    return button;
  });
  const heading = element("div", { title: description }, element("b", {}, name), element("small"));
  return element("div", { className: "choice" }, heading, ...buttons);
}

// Short enough for one line on a phone, or the buttons under it would move.
function reason() {
  const left = reviewing && queue.length ? ` ${queue.length} more in this list.` : "";
  if (card.saved) return `Your earlier label.${left}`;
  if (card.model) return `Labelled by ${card.model}.${left}`;
  if (!card.suggested) return "No suggestion: this one checks the model.";
  return `Suggested: ${card.pairs.length ? "accept it or correct it" : "no aspect"}.${left}`;
}

export function update() {
  const { aspects, lists } = state.overview;
  const waiting = [
    lists.model && `${counted(lists.model, "comment")} labelled by a model`,
    lists.outdated && `${counted(lists.outdated, "label")} from before an aspect was added`,
  ].filter(Boolean);
  say("to-review", waiting.length ? `To check under Review: ${waiting.join("; ")}.` : "");
  if (!card) return;
  byId("card").hidden = false;
  const listed = JSON.stringify(aspects.map((aspect) => aspect.name));
  if (shownAspects !== listed) byId("choices").replaceChildren(...aspects.map(choiceRow));
  shownAspects = listed;
  aspects.forEach(({ name, description, counts }, row) => {
    const [heading, ...buttons] = byId("choices").children[row].children;
    const unusual = card.pairs.find((pair) => pair[0] === name && !POLARITIES.includes(pair[1]));
    heading.lastChild.textContent = unusual ? `Now: ${unusual[1] || "no polarity"}` : description;
    heading.parentNode.classList.toggle("current", row === cursor);
    buttons.forEach((button, column) => {
      button.ariaPressed = has(name, POLARITIES[column]);
      button.lastChild.textContent = counts[POLARITIES[column]] ?? 0;
    });
  });
  say("comment", card.text);
  say("why", reason());
  byId("why").classList.toggle("blind", !card.suggested && !card.saved);
  byId("undo").disabled = !done.length;
}

export async function enter() {
  document.activeElement.blur();
  byId("card").hidden = !card;
  if (!card) await act(advance);
  update();
}

function move(key) {
  const { aspects } = state.overview;
  const step = key === "ArrowUp" || key === "ArrowLeft" ? -1 : 1;
  if (key === "ArrowUp" || key === "ArrowDown" || cursor < 0) {
    cursor = cursor < 0 ? 0 : (cursor + step + aspects.length) % aspects.length;
    update();
    byId("choices").children[cursor].scrollIntoView({ block: "center" });
  }
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const now = POLARITIES.findIndex((polarity) => has(aspects[cursor].name, polarity)) + 1;
    toggle(cursor, POLARITIES[((now + step + 4) % 4) - 1]);
  }
}

addEventListener("keydown", (event) => {
  if (byId("view-label").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  // With a Bangla layout, a key goes by its place.
  const key = /^[ -~]+$/.test(event.key) && event.key !== "Process" ? event.key : event.code.replace(/^(Key|Digit)/, "");
  const letter = key === "Semicolon" ? ";" : key.toUpperCase();
  const action = { ENTER: "save", N: "nothing", C: "clear", X: "skip", Z: "undo" }[letter];
  const column = letter.length === 1 ? KEYS.findIndex((keys) => keys.includes(letter)) : -1;
  if (action === "save" && event.target.matches("a, button")) return;
  if (key.startsWith("Arrow") && card) move(key);
  else if (!action && column < 0) return;
  else if (!event.repeat) action ? run(action) : toggle(KEYS[column].indexOf(letter), POLARITIES[column]);
  event.preventDefault();
});
for (const name of Object.keys(ACTIONS)) byId(name).onclick = () => run(name);
byId("undo-last").onclick = () => run("undo");
// A clicked button does not take the focus, so that Enter still saves.
byId("card").onmousedown = (event) => event.target.closest("button") && event.preventDefault();
