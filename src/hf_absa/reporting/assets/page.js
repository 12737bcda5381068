"use strict";
// Users' text reaches the page only through `element`, as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const colours = new Map(data.colours);
const PAGE_SIZE = 10;
const number = (count) => count.toLocaleString("en");
const sum = (counts) => counts.reduce((a, b) => a + b, 0);
const chosen = (id) => byId(id)?.value ?? "";

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Many keyboards lack Hausa's hooked letters, so the plain ones find them too.
const variants = [...data.variants, ["ɓ", "b"], ["ɗ", "d"], ["ƙ", "k"], ["ƴ", "y"]].map(([pattern, plain]) => [
  new RegExp(pattern, "g"),
  plain,
]);

function fold(text) {
  const lower = text.normalize("NFKC").toUpperCase().toLowerCase();
  return variants.reduce((folded, [pattern, plain]) => folded.replace(pattern, plain), lower).normalize("NFKC");
}

function markedText(text, findings) {
  // The offsets count code points, and a string's own indices count an emoji twice.
  const characters = Array.from(text);
  const spans = findings.flatMap(([, polarity, , evidence]) => evidence.map(([from, to]) => ({ from, to, polarity })));
  const ends = [0, characters.length, ...spans.flatMap(({ from, to }) => [from, to])];
  const cuts = [...new Set(ends)].filter((at) => at >= 0 && at <= characters.length).sort((a, b) => a - b);
  const parts = cuts.slice(1).map((end, index) => {
    const part = characters.slice(cuts[index], end).join("");
    const span = spans.find(({ from, to }) => from < end && end <= to);
    return span ? element("mark", colours.get(span.polarity), part) : part;
  });
  return Object.assign(element("p", "text", ...parts), { dir: "auto" });
}

function chip([aspect, polarity, score]) {
  const label = [aspect, polarity].filter(Boolean).join(": ");
  return element("span", `key ${colours.get(polarity) ?? ""}`, score === undefined ? label : `${label} ${score}%`);
}

function card(comment, marked = comment.findings) {
  const line = (...parts) => element("p", "legend", ...parts);
  const side = (who, labels) => line(element("b", "", `${who}:`), ...(labels.length ? labels.map(chip) : ["nothing"]));
  const text = markedText(comment.text, marked);
  if (comment.truth) {
    return element("li", "", text, side("Model", comment.findings), side("File", comment.truth));
  }
  const origin = element("span", "note", [comment.day, `row ${comment.row}`].filter(Boolean).join(" · "));
  return element("li", "", text, line(...comment.findings.map(chip), origin));
}

function setUpComments() {
  const folded = data.comments.map((comment) => fold(comment.text));
  let shown;
  data.columns.forEach(([label, groups], column) => {
    const options = groups.map((name, group) => new Option(name, `${column} ${group}`));
    byId("group").append(Object.assign(element("optgroup", "", ...options), { label }));
  });

  function draw(count) {
    const words = fold(chosen("search")).split(/\s+/);
    const [aspect, polarity] = [chosen("aspect"), chosen("polarity")];
    const [column, group] = chosen("group").split(" ");
    const wanted = (finding) => (!aspect || finding[0] === aspect) && (!polarity || finding[1] === polarity);
    const matches = data.comments.filter(
      (comment, index) =>
        words.every((word) => folded[index].includes(word)) &&
        (!(aspect || polarity) || comment.findings.some(wanted)) &&
        (!column || comment.groups[column] === Number(group)),
    );
    shown = Math.min(count, matches.length);
    byId("comments").replaceChildren(...matches.slice(0, shown).map((one) => card(one, one.findings.filter(wanted))));
    byId("matches").textContent = shown ? `Showing ${number(shown)} of ${number(matches.length)}` : "Nothing matches";
    byId("more").hidden = shown === matches.length;
  }

  byId("filters").addEventListener("input", () => draw(PAGE_SIZE));
  byId("more").addEventListener("click", () => draw(shown + 3 * PAGE_SIZE));
  draw(PAGE_SIZE);
}

function drawTrend() {
  const aspect = chosen("trend-aspect");
  const polarities = [...colours.keys()];
  const titles = polarities.map((polarity) => polarity ?? "mentions");
  const periods = data.periods.map(([name, comments, byLabel]) => {
    const count = (polarity) =>
      sum(byLabel.filter((_, at) => data.labels[at][1] === polarity && (!aspect || data.labels[at][0] === aspect)));
    return { name, comments, counts: polarities.map(count) };
  });
  const peak = periods.reduce((best, period) => (sum(period.counts) > sum(best.counts) ? period : best));
  const most = sum(peak.counts);
  byId("trend-peak").textContent = most ? `Most mentions: ${number(most)}, in ${peak.name}` : "No dated mentions";

  const stacks = periods.map(({ name, counts }) => {
    const blocks = counts.map((count, at) => {
      const block = element("div", colours.get(polarities[at]));
      block.style.height = `${(100 * count) / (most || 1)}%`;
      return block;
    });
    const title = `${name}: ${counts.map((count, at) => `${number(count)} ${titles[at]}`).join(", ")}`;
    return Object.assign(element("div", "", ...blocks), { title });
  });
  byId("trend-bars").replaceChildren(...stacks);

  const row = (tag, first, rest) => element("tr", "", element("th", "", first), ...rest.map((x) => element(tag, "", x)));
  byId("trend-table").replaceChildren(
    row("th", "", [...titles, "all comments"]),
    ...periods.map(({ name, comments, counts }) => row("td", name, [...counts, comments].map(number))),
  );
}

function showBreakdown() {
  const column = byId("breakdown-column").selectedIndex;
  document.querySelectorAll(".groups").forEach((list, index) => (list.hidden = index !== column));
}

if (byId("examples")) setUpComments();
if (byId("trend")) drawTrend();
byId("trend-aspect")?.addEventListener("input", drawTrend);
byId("breakdown-column")?.addEventListener("input", showBreakdown);
byId("mistakes")?.append(...data.mistakes.map((mistake) => card(mistake)));
