// The examples so far, how well the model does, and training.

import { POLARITIES, ask, attempt, byId, counted, element, number, say, state } from "./shared.js";

const ENDINGS = {
  idle: "",
  done: "Finished.",
  stopped: "Stopped. Your labels and any earlier results are as they were.",
  failed: "That did not finish. Your labels are safe.",
};

function showCounts({ aspects, enough }) {
  const polarities = [...new Set([...POLARITIES, ...aspects.flatMap((aspect) => Object.keys(aspect.counts))])];
  const heading = element("tr", {}, ...["Aspect", ...polarities].map((name) => element("th", {}, name)));
  const rows = aspects.map(({ name, counts }) => {
    const cell = (count = 0) => element("td", { className: count < enough ? "scarce" : "" }, number(count));
    return element("tr", {}, element("th", {}, name), ...polarities.map((polarity) => cell(counts[polarity])));
  });
  byId("counts").replaceChildren(heading, ...rows);
  say("too-few", `While a rare kind has under ${enough} examples, the page looks for more of it.`);
}

function qualitySentence(quality) {
  if (!quality) return "This is known once you have labelled ten comments that came with no suggestion.";
  return (
    `They are wholly right on ${number(quality.right)} of the ${counted(quality.comments, "comment")} that you ` +
    `labelled with no suggestion, each judged without its own label. Their pair F1 is ${quality.pair_f1.toFixed(2)}, ` +
    "where 1 is perfect."
  );
}

function showRun(run) {
  const running = run.state === "running";
  byId("train").disabled = running;
  byId("stop").hidden = byId("run-progress").hidden = !running;
  if (run.percent === null) byId("run-progress").removeAttribute("value");
  else byId("run-progress").value = run.percent;
  say("run-step", running ? `${run.step}. You can go on labelling meanwhile.` : ENDINGS[run.state]);
  say("run-detail", running || run.state === "failed" ? run.detail : "");
  byId("results").hidden = !run.report;
  for (const name of ["report", "spreadsheet"]) {
    byId(name).hidden = !run[name];
    const made = new Date(1000 * run[name]).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    say(`${name}-time`, run[name] ? `made ${made}` : "");
  }
  const score = run.pair_f1 === null ? [] : [`The trained model's pair F1 on labels that it had not learned is ${run.pair_f1.toFixed(2)}.`];
  byId("run-notes").replaceChildren(...[...score, ...run.warnings].map((note) => element("li", {}, note)));
}

export async function enter() {
  showRun(await ask("run"));
}

export function update() {
  const { quality, blind } = state.overview;
  showCounts(state.overview);
  say("quality", qualitySentence(quality));
  say("margins", `The report's margins rest on the comments that you labelled with no suggestion: ${number(blind)} so far. More of them make the margins narrower.`);
  enter().catch(() => {}); // the overview reports a lost connection
}

for (const name of ["train", "stop"]) byId(name).onclick = () => attempt(() => ask(name, {}).then(enter));
