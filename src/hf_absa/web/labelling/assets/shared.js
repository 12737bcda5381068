// What every view needs: the server, the latest overview, and making elements. Text is never parsed as HTML.

export const POLARITIES = ["negative", "neutral", "positive"];
export const state = { overview: null };
export const byId = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const describe = (pairs) => pairs.map((pair) => pair.join(" ").trim()).join(", ") || "no aspect";

const GONE =
  "hf-absa label is not running at this address, so nothing more is saved here. " +
  "Your earlier labels are safe. Start it again, and use the address that it prints.";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
  byId(id).hidden = !text;
}

// With a body it posts. A refusal becomes an error that has the server's fields.
export async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, body ? post : {}).catch(() => null);
  if (!response || response.status === 403) throw new Error(GONE);
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({ detail: "That failed. The terminal says why." }));
  throw Object.assign(new Error(refusal.detail), refusal);
}

// Runs what the person asked for, and shows why if it fails.
export async function attempt(action) {
  try {
    say("message", "");
    await action();
  } catch (error) {
    say("message", error.message);
  }
}

let asked = 0;

export async function refresh() {
  const mine = ++asked;
  try {
    const overview = await ask("overview");
    if (!overview || (mine < asked && state.overview)) return;
    state.overview = overview;
    say("problems", overview.problems.join("\n"));
    document.dispatchEvent(new Event("overview"));
  } catch (error) {
    say("problems", error.message);
  }
}
