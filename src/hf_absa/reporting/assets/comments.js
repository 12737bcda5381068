// The list of comments: its filters, its cards and its download.
const FILTERS = ["search", "aspect", "polarity", "group", "from", "to", "theme"];
const PAGE_SIZE = 10;
// With no filter, a longer list than this is printed only as far as it is shown.
const MOST_PRINTED_UNFILTERED = 200;
const groupPlaces = new Map(
  data.columns.flatMap((column, at) => column.groups.map((group, index) => [groupName(column, group), [at, index]])),
);
let matches = [];
let shownCount = PAGE_SIZE;

const isFiltered = () => FILTERS.some(chosen);
const searchWords = () => fold(chosen("search")).split(/\s+/).filter(Boolean);
const labelName = ([aspect, polarity]) => [aspect, polarity].filter(Boolean).join(": ");
const groupsOf = (comment) => data.columns.map((column, at) => column.groups[comment.groups[at]]);

function isChosen([aspect, polarity]) {
  const polarities = chosen("polarity") === data.complaint ? data.negative : [chosen("polarity")];
  return (!chosen("aspect") || aspect === chosen("aspect")) && (!chosen("polarity") || polarities.includes(polarity));
}

function hasChosenLabel(comment) {
  const labels = comment.overruled ? comment.own : comment.findings;
  if (chosen("aspect") === data.special.unread) return comment.unread;
  if (chosen("aspect") === data.special.noLabel) return !labels.length && !comment.unread;
  return !(chosen("aspect") || chosen("polarity")) || labels.some(isChosen);
}

function findMatches() {
  const words = searchWords();
  const [from, to, theme] = ["from", "to", "theme"].map(chosen);
  const [column, group] = groupPlaces.get(chosen("group")) ?? [];
  return data.comments.filter(
    (comment) =>
      hasChosenLabel(comment) &&
      (column === undefined || comment.groups[column] === group) &&
      (!from || comment.day >= from) &&
      (!to || comment.day <= to) &&
      (!theme || comment.themes?.includes(Number(theme))) &&
      words.every((word) => (comment.folded ??= fold(comment.text)).includes(word)),
  );
}

function chip(label) {
  const [, polarity, confidence] = label;
  const node = element("span", `key ${colours.get(polarity) ?? ""}`, labelName(label));
  if (confidence) node.append(" ", element("span", "note", `${confidence}% confidence`));
  return node;
}

function card(comment, marked = comment.findings, words = []) {
  const chips = (labels, otherwise) => (labels.length ? labels.map(chip) : [element("span", "note", otherwise)]);
  const found = chips(comment.findings, comment.unread ? "could not be read" : "no aspect");
  const line = (...parts) => element("p", "legend", ...parts);
  const groups = groupsOf(comment).map((group, at) => groupName(data.columns[at], group));
  const place = typeof comment.row === "number" ? `row ${comment.row}` : comment.row;
  const origin = element("span", "note", [...groups, comment.day, place].filter(Boolean).join(" · "));
  const text = markedText(comment.text, marked, words);
  if (!comment.own) return element("li", "", text, line(...found, origin));
  const labelled = line(element("b", "", "Labelled:"), ...chips(comment.own, "no aspect"));
  return element("li", "", text, labelled, line(element("b", "", "Model:"), ...found, origin));
}

function describeFilters() {
  const picked = (id) => chosen(id) && (byId(id)?.selectedOptions[0]?.text ?? chosen(id));
  const dates = ["from", "to"].filter(chosen).map((end) => `${end} ${chosen(end)}`);
  const theme = chosen("theme") && `theme “${data.themes[chosen("theme")] ?? "?"}”`;
  const search = chosen("search") && `containing “${chosen("search")}”`;
  const parts = [picked("aspect"), picked("polarity"), chosen("group"), dates.join(" "), theme, search];
  const held = data.comments.length < data.total ? [`among the ${number(data.comments.length)} on this page`] : [];
  return [...parts, ...held].filter(Boolean).map((part) => `· ${part}`).join(" ");
}

function drawComments(count = shownCount) {
  const words = searchWords();
  const shown = matches.slice(0, count);
  byId("comments").replaceChildren(...shown.map((one) => card(one, one.findings.filter(isChosen), words)));
  byId("matches").textContent = shown.length
    ? `Showing ${number(shown.length)} of ${number(matches.length)}`
    : "Nothing matches";
  byId("chosen").textContent = describeFilters();
  byId("more").hidden = shown.length === matches.length;
  byId("download").hidden = !matches.length;
  byId("clear").hidden = !isFiltered();
}

function filterComments() {
  matches = findMatches();
  drawComments((shownCount = PAGE_SIZE));
}

function drawForPrinting(isPrinting) {
  const printsAll = isPrinting && (isFiltered() || matches.length <= MOST_PRINTED_UNFILTERED);
  drawComments(printsAll ? Infinity : shownCount);
  // The figures under the trend, and the aspects past the first eight.
  for (const details of document.querySelectorAll(isPrinting ? "details:not([open])" : "details.opened")) {
    details.open = details.classList.toggle("opened", isPrinting);
  }
}

// An apostrophe keeps a spreadsheet from running a cell. A comment comes with its verdict, so "- too slow" stays.
const guarded = (cell = "") => String(cell).replace(/^(?=\s*[=+@-])(?!-\d+$)/, "'");
const csvLine = (cells) => `${cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")}\r\n`;

function downloadMatches() {
  const listed = (labels) => labels?.map(labelName).join("; ");
  const columns = data.columns.map((column) => column.name);
  const header = ["text", "row", "date", ...columns, "model", "confidence", "labelled", "themes"];
  const details = (one) => [
    one.row,
    one.day,
    ...groupsOf(one).map((group) => group.name),
    listed(one.findings),
    one.findings.map(([, , confidence]) => `${confidence}%`).join("; "),
    one.own && (listed(one.own) || "none"),
    one.themes?.map((theme) => data.themes[theme]).join("; "),
  ];
  const rows = matches.map((one) => [(one.formula ? "'" : "") + one.text, ...details(one).map(guarded)]);
  // Excel reads UTF-8 only after a byte order mark.
  const lines = ["\ufeff", ...[header.map(guarded), ...rows].map(csvLine)];
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  Object.assign(element("a"), { href, download: "report-comments.csv" }).click();
}

function setUpComments() {
  for (const column of data.columns) {
    const options = column.groups.map((group) => new Option(group.name, groupName(column, group)));
    byId("group").append(Object.assign(element("optgroup", "", ...options), { label: column.name }));
  }
  byId("more").addEventListener("click", () => drawComments((shownCount += 3 * PAGE_SIZE)));
  byId("download").addEventListener("click", downloadMatches);
  addEventListener("beforeprint", () => drawForPrinting(true));
  addEventListener("afterprint", () => drawForPrinting(false));
  matchMedia("print").addEventListener("change", (medium) => drawForPrinting(medium.matches));
  byId("mistakes")?.append(...data.mistakes.map((mistake) => card(mistake)));
}
