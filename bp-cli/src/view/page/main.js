// Holds what the user has chosen, and keeps the parts of the page in step with it and the file.

import { answerOf } from "./answer.js";
import { byId, counted, fill, make, note, number } from "./dom.js";
import { Graph } from "./graph.js";
import { around, modelOf, questionAbout, stillFits, termsOf } from "./model.js";
import { showFields, showQuestion } from "./panel.js";
import { enableSearch } from "./search.js";
import { follow, lastWins, post } from "./server.js";
import { enableResizing, markKnown, showTables } from "./tables.js";

/** In variables: how large a neighbourhood is, when it is the default, and when it is all there is. */
const [NEARBY, LARGE, TOO_LARGE] = [24, 100, 5000];

let model = null;
/** `{ name }`, `{ written }`, or `{}` for all marginals. */
let question = {};
/** The name of a variable, or null. */
let selected = null;
let isNearby = false;
/** For each name, `{ value }` or `{ weights }`. They are kept when the question changes. */
const known = new Map();
/** The last reply about the panel, and what it replied to. */
let last = null;

const graph = new Graph({ select, set });
const isOfAll = () => question.name === undefined && question.written === undefined;

const answer = lastWins(async (isOvertaken) => {
  const settings = Object.fromEntries(known);
  const ask = (question) =>
    post("answer", { question, known: settings }).catch(({ message }) => ({
      errors: [{ message }],
    }));
  byId("panel").ariaBusy = true;

  // Selecting another variable changes no marginal.
  const text = question.name ?? question.written ?? null;
  const key = JSON.stringify([text, settings]);
  if (last?.key !== key || last.model !== model || last.reply.errors) {
    const reply = text?.trim() === "" ? {} : await ask(text);
    if (isOvertaken()) return;
    // The server may have read a later save than the page has, which the next poll brings.
    if (reply.fields?.some(({ name }) => !model.named.has(name))) return;
    last = { key, model, reply };
    graph.show(reply);
    markKnown(reply.fields);
  }
  const { reply } = last;
  const fields = reply.fields ?? [];
  showFields(model, fields, { ofAll: isOfAll(), selected, set });

  const isOpen = fields.some(({ name, setting }) => name === selected && !setting);
  const wantsReasons = isOfAll() && !reply.errors;
  const about =
    wantsReasons && isOpen && (await ask(questionAbout(model, model.named.get(selected), fields)));
  if (isOvertaken()) return;
  const hint =
    wantsReasons && !about && note("Select a variable that is not known to see its reasons.");
  fill(
    byId("answer"),
    about && answerOf(about),
    answerOf(reply),
    hint && make("section", {}, hint),
  );
  byId("panel").ariaBusy = false;
});

function set(name, setting) {
  if (setting) known.set(name, setting);
  else known.delete(name);
  answer();
}

function ask(chosen) {
  question = chosen;
  showQuestion(model, question, ask);
  answer();
}

function select(name) {
  if (!model || name === selected) return;
  selected = name;
  graph.select(name);
  if (isNearby) drawGraph({ refit: true });
  listTables();
  byId("cards").scrollTo(0, 0);
  answer();
}

function selectAndReveal(name) {
  select(name);
  if (!isNearby) graph.reveal(name);
}

function drawGraph({ refit }) {
  const { variables, links, named } = model;
  const isTooLarge = variables.length > TOO_LARGE;
  isNearby ||= isTooLarge;
  const centre = isNearby && (named.get(selected) ?? (isTooLarge && variables[0]));
  const drawn = centre ? around(centre, NEARBY) : variables;
  graph.draw(drawn, links);
  if (refit) graph.fit();
  if (refit && centre) graph.reveal(centre.name);
  Object.assign(byId("near"), { ariaPressed: isNearby, disabled: isTooLarge });
  fill(byId("graph-note"), isNearby && nearbyNote(centre, drawn.length, isTooLarge));
}

function nearbyNote(centre, drawn, isTooLarge) {
  if (!centre) return "Find or click a variable to see those near it.";
  const hidden = centre.neighbours.length - NEARBY;
  return [
    `${number(drawn)} of ${counted(model.variables.length, "variable")}, around ${centre.name}`,
    hidden > 0 && `, without ${number(hidden)} of its neighbours`,
    isTooLarge ? ". The whole graph is too large to draw." : ". Esc shows them all.",
  ];
}

function listTables() {
  const variable = model.named.get(selected);
  showTables(variable ? termsOf(model, variable) : model.terms, selectAndReveal);
  const all = make("button.link", { onclick: () => select(null) }, "Show all");
  const scope = variable && [
    `with ${variable.name}`,
    variable.doc && `: ${variable.doc}`,
    " ",
    all,
  ];
  fill(byId("tables-scope"), scope || counted(model.terms.length, "term"));
}

function showStatus(kind, text) {
  Object.assign(byId("status"), { className: kind, textContent: text });
}

function showDiagnostics({ diagnostics, stale, outline }) {
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const counts = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")];
  const [kind, verdict] = [
    errors ? "error" : warnings ? "warning" : "ok",
    counts.filter(Boolean).join(" and "),
  ];
  showStatus(kind, verdict || "No problems");
  const details = Object.assign(byId("diagnostics"), {
    hidden: !verdict,
    open: errors > 0,
    className: kind,
  });
  fill(
    details.firstElementChild,
    verdict,
    stale && outline && ". Below is the last version that had no errors.",
  );
  fill(
    details.lastElementChild,
    diagnostics.map(({ text }) => make("pre", {}, text)),
  );
  document.body.classList.toggle("empty", !outline);
}

function showSave(snapshot) {
  showDiagnostics(snapshot);
  const { outline, file } = snapshot;
  document.title = `${outline?.name || file} · bp view`;
  fill(byId("name"), outline?.name || file);
  const facts = outline ? [file, counted(outline.variables.length, "variable"), outline.doc] : [];
  fill(byId("about"), facts.filter(Boolean).join(" · ")).title = outline?.doc ?? "";
  if (!outline) return;

  const isFirst = !model;
  model = modelOf(outline);
  const names = model.questions.map(({ name }) => name);
  if (isFirst || (question.name && !names.includes(question.name))) question = { name: names[0] };
  if (isFirst) isNearby = model.variables.length > LARGE;
  if (!model.named.has(selected)) selected = null;
  for (const [name, setting] of known) if (!stillFits(model, name, setting)) known.delete(name);
  // The marginals on show may be of values that are gone.
  graph.show({});
  listTables();
  drawGraph({ refit: isFirst });
  ask(question);
}

byId("clear").onclick = () => {
  known.clear();
  answer();
};
byId("near").onclick = () => {
  isNearby = !isNearby;
  drawGraph({ refit: true });
  if (!isNearby) graph.reveal(selected);
};
addEventListener("keydown", ({ key }) => key === "Escape" && select(null));
enableSearch(() => model?.variables ?? [], selectAndReveal);
enableResizing();
follow(showSave, () => showStatus("error", "bp view has stopped"));
