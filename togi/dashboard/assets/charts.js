"use strict";

const CHART = { width: 820, height: 150, left: 28, top: 8, bottom: 20, widestSlot: 72, labels: 14 };

const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Each bar is { value, label, tone, title }. `mark` is the height of a dashed line.
function barChart(name, bars, top, mark) {
  const { width, height, left, bottom } = CHART;
  const y = (value) => CHART.top + (1 - Math.min(value / top, 1)) * (height - CHART.top - bottom);
  const slot = Math.min(CHART.widestSlot, (width - left) / bars.length);
  const every = Math.ceil(bars.length / CHART.labels);
  const rule = (value, kind) => [
    svg("line", { class: kind, x1: left, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, value),
  ];
  const column = (bar, at) => {
    const x = left + at * slot;
    const tall = Math.max(y(0) - y(bar.value), 3);
    const box = { x: x + slot * 0.15, width: slot * 0.7, y: y(0) - tall, height: tall, rx: 2 };
    const caption = { x: x + slot / 2, y: height - 4, "text-anchor": "middle" };
    return [
      svg("rect", { class: bar.tone, ...box }, svg("title", {}, bar.title)),
      at % every === 0 && svg("text", caption, bar.label),
    ];
  };
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": name },
    rule(0, "grid"), rule(top, "grid"), bars.map(column), mark > 0 && rule(mark, "mark"));
}

function scoreChart(history, threshold) {
  const bars = history.map((row) => ({
    value: row.score,
    label: row.cycle,
    tone: toneOf(row.status),
    title: `cycle ${row.cycle}, ${row.task}: ${row.score.toFixed(1)}, ${row.status}`,
  }));
  const legend = [["keep", "discard", "crash"].map(badge), muted(`dashed: the threshold, ${threshold}`)];
  return [barChart("Scores by cycle", bars, 10, threshold), el("p", { class: "legend" }, legend)];
}

function findingsChart(counts) {
  const bars = counts.map((count) => ({
    value: count, label: count, tone: count ? "bad" : "good", title: `${count} blocking`,
  }));
  return barChart("Blocking findings at each judgement", bars, Math.max(1, ...counts));
}
