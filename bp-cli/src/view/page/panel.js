// The controls of the panel: the question, and a field for each known value.

import { byId, fill, make, note } from "./dom.js";

/** With all marginals, a model of more variables lists only those that are set or selected. */
const LISTED = 12;

/** `question` is `{ name }`, `{ written }`, or `{}` for all marginals. */
export function showQuestion(model, question, ask) {
  const [picker, written] = [byId("question"), byId("written")];
  const choices = [
    ...model.questions.map(({ name }) => [name, { name }]),
    ["All marginals", {}],
    ["Write a question…", { written: written.value }],
  ];
  fill(
    picker,
    choices.map(([text]) => make("option", {}, text)),
  );
  const isWritten = question.written !== undefined;
  picker.selectedIndex = isWritten
    ? choices.length - 1
    : choices.findIndex(([, choice]) => choice.name === question.name);
  picker.onchange = () => {
    ask(choices[picker.selectedIndex][1]);
    if (!written.hidden) written.focus();
  };
  written.hidden = !isWritten;
  written.onchange = () => ask({ written: written.value });
  const declared = model.questions.find(({ name }) => name === question.name);
  fill(byId("question-about"), declared && [make("code", {}, declared.written), declared.doc]);
}

let drawn = {};

/** `set(name, setting)` takes each change. `ofAll` is for all marginals. */
export function showFields(model, fields, { ofAll, selected, set }) {
  const isShort = ofAll && fields.length > LISTED;
  const listed = fields.filter((it) => !isShort || it.setting || it.name === selected);
  // Drawing again would close an open list, and lose what is being typed.
  const key = JSON.stringify([listed, ofAll]);
  if (drawn.model === model && drawn.key === key) return;
  drawn = { model, key };

  const focused = document.activeElement?.ariaLabel;
  const row = (field) => fieldRow(model.named.get(field.name), field, ofAll, set);
  const hint =
    isShort && "Select a variable to set it here, or click one of its values on the graph.";
  fill(byId("known"), listed.map(row), (hint || !listed.length) && note(hint || "Nothing."));
  const controls = [...byId("known").querySelectorAll("input, select")];
  controls.find((control) => control.ariaLabel === focused)?.focus();
}

function fieldRow(variable, { name, optional, takes_weights, setting }, ofAll, set) {
  const { labels, doc } = variable;
  const equal = labels.map(() => 1).join(", ");
  const choices = [
    ...(optional ? [["not known", null]] : []),
    ...labels.map((value, at) => [value + boundsOf(variable, at), { value }]),
    ...(takes_weights || (ofAll && optional) ? [["weights…", { weights: equal }]] : []),
  ];
  const hasWeights = setting?.weights !== undefined;
  const picker = () => {
    const select = make(
      "select",
      { ariaLabel: name },
      choices.map(([text]) => make("option", {}, text)),
    );
    select.selectedIndex = hasWeights
      ? choices.length - 1
      : choices.findIndex(([, choice]) => choice?.value === setting?.value);
    select.onchange = () => set(name, choices[select.selectedIndex][1]);
    return select;
  };
  const typed = (properties, settingOf) => {
    const input = make("input", { spellcheck: false, ...properties });
    input.onchange = () => set(name, input.value.trim() ? settingOf(input.value.trim()) : null);
    return input;
  };
  const weights = () => {
    const title = `A weight for each of ${labels.join(", ")}`;
    const properties = { ariaLabel: `Weights of ${name}`, title, value: setting.weights || equal };
    return typed(properties, (weights) => ({ weights }));
  };
  // There are too many values to list.
  const anyValue = () => {
    const placeholder = takes_weights ? "equal weights" : "not known";
    return typed({ ariaLabel: name, placeholder, value: setting?.value ?? "" }, (value) => ({
      value,
    }));
  };
  const controls = labels.length ? [picker(), hasWeights && weights()] : anyValue();
  return make(
    setting ? "label.field.set" : "label.field",
    {},
    make("span", { title: doc || name }, name),
    controls,
  );
}

/** The raw numbers that a bin holds. */
function boundsOf({ bounds }, at) {
  if (!bounds.length) return "";
  return at < bounds.length ? ` (< ${bounds[at]})` : ` (≥ ${bounds[at - 1]})`;
}
