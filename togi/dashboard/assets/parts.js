// What every part of the page uses. Text only ever enters the page as text nodes.
"use strict";

const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);

const TONES = {
  good: ["keep", "kept", "passed", "merge-ready", "landed", "completed", "ready_for_review",
    "autonomous", "live"],
  bad: ["discard", "refused", "findings", "blocked", "needs_review", "demoted", "offline"],
  warn: ["crash", "errored", "error", "rails", "killed", "unverified", "unsealed"],
  busy: ["running", "working", "guided"],
};
const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "plain";

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const badge = (word) => el("span", { class: `badge ${toneOf(word)}` }, word);
const muted = (...children) => el("span", { class: "muted" }, children);
const empty = (text, tag = "p") => el(tag, { class: "empty" }, text);
const percent = (share) => `${Math.round(share * 100)}%`;
const clock = (time) => new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
const moment = (time) => new Date(time).toLocaleString([], {
  month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
});

async function api(path, query = {}, options = {}) {
  const address = `/api/${path.map(encodeURIComponent).join("/")}`;
  const response = await fetch(`${address}?${new URLSearchParams({ ...query, token })}`, options);
  if (response.status === 403) throw new Error(await response.text());
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Redrawing what has not changed would take away the focus and the selection.
const drawn = new Map();
function whenChanged(name, data, draw) {
  const text = JSON.stringify(data);
  if (drawn.get(name) !== text) draw(data);
  drawn.set(name, text);
}

async function reporting(work, place = byId("problem")) {
  try {
    await work();
    place.hidden = true;
  } catch (error) {
    fill(place, error.message).hidden = false;
  }
}
