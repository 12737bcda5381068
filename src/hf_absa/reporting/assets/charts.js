// The trend and the breakdown. Both count the comments that have one chosen aspect and polarity.
// A rate among fewer comments than this is mostly chance.
const FEW_COMMENTS = 30;
const selectionIndex = new Map(data.selections.map((selection, index) => [JSON.stringify(selection), index]));

const countIn = (part, aspect, polarity) => part.counts[selectionIndex.get(JSON.stringify([aspect, polarity]))] ?? 0;

function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

// Reads a chart's menus, writes its caption, and returns what to draw for each of the parts: periods or groups.
function measureParts(chart, parts, whole) {
  const [aspect, polarity, measure] = ["aspect", "polarity", "measure"].map((menu) => chosen(`${chart}-${menu}`));
  const isRate = measure === "rate";
  const isComplaint = polarity && polarity === data.complaint;
  const tone = isComplaint ? "that complain" : polarity && `that are ${polarity}`;
  const which = ["comments", tone, aspect && `about ${aspect}`].filter(Boolean).join(" ");
  byId(`${chart}-caption`).textContent = isRate ? `Share of each ${whole}'s ${which}` : `Number of ${which}`;
  const bars = parts.map((part) => {
    const count = countIn(part, aspect, polarity);
    const rate = count / (part.comments || 1);
    const words = `${number(count)} of ${counted(part.comments)} (${percent(rate)})`;
    return { ...part, count, rate, words, value: isRate ? 100 * rate : count };
  });
  const colour = colours.get(isComplaint ? data.negative[0] : polarity) ?? "other-0";
  return { bars, colour, isRate, filters: { aspect, polarity } };
}

// Returns round numbers from 0 to just past the highest value.
function ticksUpTo(highest) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(highest / 4)));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => 5 * size >= highest);
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, index) => index * step);
}

function sized(node, property, share) {
  node.style[property] = `${100 * share}%`;
  return node;
}

function drawTrend() {
  const { bars, colour, isRate, filters } = measureParts("trend", data.periods, "period");
  const ticks = ticksUpTo(Math.max(...bars.map((bar) => bar.value)));
  const top = ticks.at(-1);
  const gridLine = (tick) => element("div", "", element("span", "", number(tick) + (isRate ? "%" : "")));
  byId("trend-scale").replaceChildren(...ticks.map((tick) => sized(gridLine(tick), "bottom", tick / top)));

  const named = (bar) => bar.name + (bar.partial ? " (partial)" : "");
  const columns = bars.map((bar) => {
    const looks = [colour, bar.partial && "partial", isRate && bar.comments < FEW_COMMENTS && "few"];
    const block = sized(element("div", looks.filter(Boolean).join(" ")), "height", bar.value / top);
    const title = `${named(bar)}: ${bar.words}`;
    return Object.assign(link({ ...filters, from: bar.from, to: bar.to }, "", block), { title, ariaLabel: title });
  });
  byId("trend-bars").replaceChildren(...columns);
  if (isRate && bars.some((bar) => bar.count && bar.comments < FEW_COMMENTS)) {
    byId("trend-caption").append(`. Pale bars rest on fewer than ${FEW_COMMENTS} comments.`);
  }

  const every = Math.ceil(bars.length / 4);
  const isNamed = (index) => index === bars.length - 1 || (index % every === 0 && index + every < bars.length);
  const axis = bars.map((bar, index) => element("div", "", isNamed(index) ? element("span", "", bar.name) : ""));
  byId("trend-axis").replaceChildren(...axis);

  const row = (tag, first, rest) => element("tr", "", element("th", "", first), ...rest.map((x) => element(tag, "", x)));
  byId("trend-table").replaceChildren(
    row("th", "", ["Number", "All comments", "Rate"]),
    ...bars.map((bar) => row("td", named(bar), [number(bar.count), number(bar.comments), percent(bar.rate)])),
  );
}

// Returns links to the three aspects that a group's comments most often have with this polarity.
function commonestAspects(group, filters) {
  const counts = data.aspects.map((aspect) => [aspect, countIn(group, aspect, filters.polarity)]);
  const top = counts.filter(([, count]) => count).sort((a, b) => b[1] - a[1]).slice(0, 3);
  return top.flatMap(([aspect, count], index) => [
    index ? ", " : "about ",
    link({ ...filters, aspect }, "", `${aspect} (${number(count)})`),
  ]);
}

function drawBreakdown() {
  const column = data.columns[byId("breakdown-column").selectedIndex];
  const groups = column.groups.filter((group) => group.comments);
  const { bars, colour, isRate, filters } = measureParts("breakdown", groups, "group");
  const highest = Math.max(...bars.map((bar) => bar.value)) || 1;
  const rows = bars.map((bar) => {
    const group = groupName(column, bar);
    const isFew = isRate && bar.comments < FEW_COMMENTS;
    const block = sized(element("div", colour + (isFew ? " few" : "")), "width", bar.value / highest);
    const figures = element("small", "", bar.words, isFew ? ": few to judge by" : "");
    return element(
      "li",
      "",
      element("div", "", link({ group }, "", element("b", "", bar.name))),
      link({ ...filters, group }, "track", block, figures),
      element("small", "", ...(filters.aspect ? [] : commonestAspects(bar, { ...filters, group }))),
    );
  });
  byId("groups").replaceChildren(...rows);
}
