// The list of specs, and the editor.
"use strict";

const NEW_SPEC = { id: "", revision: "", text: "What to do.\n\n## Acceptance criteria\n\n- \n" };
let openSpec = null;
let openedText = "";

function drawSpecs({ specs, editable }) {
  const item = (spec) => el("li", {}, el("button", { click: () => reporting(() => showSpec(spec.id)) },
    el("span", { class: "grow" }, spec.name ?? spec.id), spec.problem && badge("error"), muted(spec.id)));
  fill(byId("specs"), specs.length ? specs.map(item) : empty("No specs.", "li"));
  byId("new-spec").hidden = byId("spec-actions").hidden = byId("spec-text").readOnly = !editable;
}

async function showSpec(id) {
  const listing = await api(["specs"]);
  whenChanged("specs", listing, drawSpecs);
  const spec = listing.specs.find((each) => each.id === id);
  if (spec) edit(spec);
}

function edit(spec) {
  openSpec = spec;
  byId("spec-id").value = spec.id;
  byId("spec-id").readOnly = Boolean(spec.id);
  byId("spec-text").value = spec.text;
  openedText = byId("spec-text").value;
  byId("delete-spec").hidden = !spec.id;
  fill(byId("spec-problem"), spec.problem).hidden = !spec.problem;
  byId("editor").showModal();
  byId(spec.id ? "spec-text" : "spec-id").focus();
}

function submit(method) {
  reporting(async () => {
    const id = byId("spec-id").value;
    if (!/\w/.test(id) && !openSpec.id) throw new Error("Give the spec a name.");
    const body = JSON.stringify({ text: byId("spec-text").value, revision: openSpec.revision });
    whenChanged("specs", await api(["specs", id], {}, { method, body }), drawSpecs);
    byId("editor").close();
  }, byId("spec-problem"));
}

const mayClose = () => byId("spec-text").value === openedText || confirm("Throw away your edit?");

byId("new-spec").addEventListener("click", () => edit(NEW_SPEC));
byId("save-spec").addEventListener("click", () => submit("PUT"));
byId("delete-spec").addEventListener("click", () => confirm(`Delete ${openSpec.id}.md?`) && submit("DELETE"));
byId("close-spec").addEventListener("click", () => mayClose() && byId("editor").close());
byId("editor").addEventListener("cancel", (event) => mayClose() || event.preventDefault());
