// The list of runs, and the one that is open.
"use strict";

const DIFF_LINES = 5000;
let openRun = null;
const attemptNodes = new Map(); // so that an open diff stays open while its run goes on

function drawRuns(runs) {
  const item = (run) => el("li", {}, el("button", { click: () => showRun(run.id) },
    el("span", { class: "grow" }, el("strong", {}, run.kind), " ", muted(run.ref)),
    run.holds_work && badge("holds work"), badge(run.state), muted(moment(run.started))));
  fill(byId("runs"), runs.length ? runs.map(item) : empty("No runs yet.", "li"));
}

function showRun(id) {
  openRun = id;
  attemptNodes.clear();
  drawn.delete("run");
  reporting(async () => {
    await loadRun();
    byId("run").showModal();
  });
}

async function loadRun() {
  if (openRun) whenChanged("run", await api(["runs", openRun]), drawRun);
}

function drawRun(run) {
  const section = (title, content) => el("section", {}, el("h3", {}, title), content);
  fill(byId("run-title"), `${run.kind} run `, badge(run.state));
  fill(byId("run-body"),
    el("p", { class: "muted" }, [run.ref, moment(run.started), run.id].filter(Boolean).join(" · ")),
    [run.reason, ...run.notes].map((text) => text && el("p", {}, text)),
    run.holds_work && el("p", {}, "Land its work with ", el("code", {}, `togi land ${run.id}`)),
    run.gates.length > 0 && el("p", { class: "legend" }, run.gates.map((gate) =>
      el("span", {}, gate.gate, " ", badge(gate.status), " ", gate.error))),
    run.counts.length > 1 && run.counts.some(Boolean)
      && section("Blocking findings over time", findingsChart(run.counts)),
    section(`Findings (${run.findings_total})`,
      run.findings.length ? run.findings.map(findingItem) : empty("None.")),
    section(`Attempts (${run.attempts.length})`,
      run.attempts.length ? run.attempts.map((made) => attemptItem(run, made)) : empty("None.")));
}

function findingItem(finding) {
  const tags = [finding.rule_id, finding.mark, !finding.blocking && "not blocking"].filter(Boolean);
  return el("p", { class: "finding" },
    el("code", {}, `${finding.file}:${finding.line}`), " ", finding.message, " ", muted(tags.join(", ")));
}

function attemptItem(run, made) {
  const unfinished = run.state === "running" && made === run.attempts.at(-1) ? "working" : "unfinished";
  const outcome = made.kept === undefined ? unfinished : made.kept ? "kept" : "refused";
  const key = [made.attempt, outcome, made.score].join();
  if (!attemptNodes.has(key)) attemptNodes.set(key, attemptNode(run, made, outcome));
  return attemptNodes.get(key);
}

function attemptNode(run, made, outcome) {
  const diff = el("pre", { class: "diff" });
  const toggle = () => reporting(async () => fill(diff, diffLines(await api(["runs", run.id, made.attempt]))));
  const reasons = made.kept ? ["It passed every check."] : made.reasons ?? [];
  const about = [made.cycle ?? made.role, made.score !== undefined && `scored ${made.score}`];
  return el("div", { class: "attempt" },
    el("p", {}, badge(outcome), " ", el("strong", {}, `${made.agent}, attempt ${made.number}`), " ",
      muted(about.filter(Boolean).join(" · "))),
    reasons.map((reason) => el("p", { class: "reason" }, reason)),
    made.feedback && el("details", {}, el("summary", {}, "Review"), el("pre", {}, made.feedback)),
    made.diff && el("details", { toggle }, el("summary", {}, "Diff"), diff));
}

function diffLines(text) {
  const kindOf = (line) =>
    /^(diff |index |--- |\+\+\+ |@@)/.test(line) ? "muted" : { "+": "good", "-": "bad" }[line[0]] ?? "";
  const lines = (text.trimEnd() || "No file changed.").split("\n");
  return [
    lines.slice(0, DIFF_LINES).map((line) => el("span", { class: kindOf(line) }, line || " ")),
    lines.length > DIFF_LINES && muted(`and ${lines.length - DIFF_LINES} more lines`),
  ];
}

byId("close-run").addEventListener("click", () => byId("run").close());
byId("run").addEventListener("close", () => { openRun = null; });
