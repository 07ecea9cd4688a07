// The connection. Each message brings the new events, and means that the rest may have changed.
"use strict";

const FEED_LENGTH = 200;
const RECONNECT_MS = 2000;
let refreshing = false;
let stale = false;

const loadAll = () => Promise.all([
  api(["overview"]).then((data) => whenChanged("overview", data, drawOverview)),
  api(["runs"]).then((data) => whenChanged("runs", data, drawRuns)),
  api(["specs"]).then((data) => whenChanged("specs", data, drawSpecs)),
  loadResults(),
  loadRun(),
]);

async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    await reporting(loadAll);
  }
  refreshing = false;
}

function addToFeed(events) {
  const feed = byId("feed");
  for (const event of events) {
    feed.prepend(el("li", { class: toneOf(event.tone) },
      el("time", { class: "muted" }, clock(event.time)), el("span", {}, event.said)));
  }
  while (feed.children.length > FEED_LENGTH) feed.lastChild.remove();
}

function showConnection(word) {
  fill(byId("connection"), word).className = `badge ${toneOf(word)}`;
}

function connect() {
  const socket = new WebSocket(`ws://${location.host}/ws?${new URLSearchParams({ token })}`);
  socket.onopen = () => {
    fill(byId("feed"));
    showConnection("live");
  };
  socket.onmessage = (message) => {
    addToFeed(JSON.parse(message.data).events);
    refresh();
  };
  socket.onclose = () => {
    showConnection("offline");
    setTimeout(connect, RECONNECT_MS);
  };
}

refresh();
connect();
