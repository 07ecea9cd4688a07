// The metrics, the agents and the results table.
"use strict";

const COLUMNS = ["cycle", "task", "agent", "score", "status", "description", "timestamp"];
const view = { sort: "cycle", descending: true, page: 0 };

const figure = (label, value) => el("div", {}, el("strong", {}, value), muted(label));

function drawOverview(overview) {
  document.title = `togi: ${overview.name}`;
  fill(byId("name"), overview.name);
  fill(byId("tiles"),
    figure("cycles", overview.cycles.toLocaleString()),
    figure("kept", overview.kept.toLocaleString()),
    figure("success rate", overview.scored ? percent(overview.success_rate) : "–"),
    figure("mean score", overview.scored ? overview.mean_score.toFixed(1) : "–"));
  fill(byId("chart"), overview.history.length
    ? scoreChart(overview.history, overview.threshold)
    : empty("No cycles yet. Start with: togi cycle init"));
  fill(byId("agents"), overview.agents.map(agentCard));
}

function agentCard(agent) {
  const trend = agent.trend && `, ${agent.trend}`;
  return el("article", { class: "panel agent" },
    el("h3", {}, el("span", {}, agent.name), badge(agent.demoted ? "demoted" : agent.level)),
    muted([agent.adapter, agent.model].filter(Boolean).join(" · ") || "from earlier runs"),
    el("label", { class: "trust" }, "trust", el("progress", { value: agent.trust }), agent.trust.toFixed(2)),
    el("div", { class: "figures" },
      figure("tasks", agent.tasks.toLocaleString()),
      figure(`mean${trend}`, agent.tasks ? agent.mean.toFixed(1) : "–"),
      figure("kept", agent.tasks ? percent(agent.success_rate) : "–")));
}

async function loadResults() {
  const asked = JSON.stringify(view);
  const results = await api(["results"], view);
  if (asked === JSON.stringify(view)) whenChanged("results", { ...results, ...view }, drawResults);
}

function turnTo(change) {
  Object.assign(view, change);
  reporting(loadResults);
}

function drawResults({ rows, total, size }) {
  const focused = document.activeElement.id;
  const first = view.page * size;
  const step = (label, by, possible) =>
    el("button", { id: `page-${label}`, disabled: !possible, click: () => turnTo({ page: view.page + by }) }, label);
  fill(byId("pager"), total > size && [
    muted(`${first + 1}–${first + rows.length} of ${total.toLocaleString()}`),
    step("Previous", -1, view.page > 0),
    step("Next", 1, first + size < total),
  ]);
  fill(byId("results").tHead, el("tr", {}, COLUMNS.map(heading)));
  fill(byId("results").tBodies[0], rows.map(resultRow));
  if (focused) byId(focused)?.focus();
}

function heading(column) {
  const sorted = view.sort === column;
  const order = sorted && (view.descending ? "descending" : "ascending");
  const click = () => turnTo({ sort: column, descending: sorted && !view.descending, page: 0 });
  const label = column === "timestamp" ? "when" : column;
  return el("th", { "aria-sort": order }, el("button", { id: `sort-${column}`, click }, label));
}

function resultRow(row) {
  const shown = {
    ...row, score: row.score.toFixed(1), status: badge(row.status), timestamp: moment(row.timestamp),
  };
  return el("tr", {}, COLUMNS.map((column) => el("td", { class: column }, shown[column])));
}
