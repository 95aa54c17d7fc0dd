// Each term's table as a heat map. The server sends a window of it, so its size does not matter.

import { byId, entry, fill, make, message, note, number, withShare } from "./dom.js";
import { lastWins, post } from "./server.js";

const CARDS_AT_ONCE = 12;
const WITHOUT_NUMBERS = {
  unknown: "Left unspecified: no question may depend on it.",
  input: "Its weights come with each question.",
};

/** Where each table was paged to, by the name of its term. It outlives a save. */
const places = new Map();
let cards = [];
let known = new Map();

/** The cards of terms that were shown already stay in place, and are refreshed. */
export function showTables(terms, select, count = Math.max(CARDS_AT_ONCE, cards.length)) {
  const earlier = new Map(cards.map((card) => [card.term.name, card]));
  cards = terms.slice(0, count).map((term) => {
    const card = earlier.get(term.name) ?? new Card(select);
    // Two potentials can have the same name.
    earlier.delete(term.name);
    card.show(term);
    return card;
  });
  const onclick = () => showTables(terms, select, count + CARDS_AT_ONCE);
  const more = terms.length - cards.length;
  const button = more > 0 && make("button.more", { onclick }, `Show more (${number(more)} left)`);
  fill(
    byId("cards"),
    cards.map((card) => card.element),
    button,
  );
}

/** Marks the headings that the known values pick out. */
export function markKnown(fields = []) {
  known = new Map(fields.map(({ name, setting }) => [name, setting?.value]));
  for (const card of cards) card.mark();
}

/** Lets the divider be dragged. */
export function enableResizing() {
  const [divider, list] = [byId("divider"), byId("cards")];
  divider.onpointerdown = ({ pointerId, clientY }) => {
    const height = list.offsetHeight;
    divider.setPointerCapture(pointerId);
    divider.onpointermove = (event) =>
      (list.style.height = `${height + clientY - event.clientY}px`);
  };
  divider.onlostpointercapture = () => (divider.onpointermove = null);
}

class Card {
  element = make("article.card");
  #heading = make("h3");
  #body = make("div.grid");
  #pins = make("div.pins");
  #foot = make("footer");
  #window = null;
  #select;

  constructor(select) {
    this.#select = select;
    fill(this.element, this.#heading, this.#pins, this.#body, this.#foot);
  }

  show(term) {
    this.term = term;
    this.element.dataset.term = term.name;
    const onclick = () => this.#select((term.left[0] ?? term.right[0])?.name ?? null);
    fill(this.#heading, make("button", { onclick }, term.name), make("small", {}, term.form));
    fill(this.#pins);
    this.#load();
  }

  get #place() {
    return places.get(this.term.name) ?? { pinned: new Map(), skipped: 0 };
  }

  #move(place) {
    places.set(this.term.name, { ...this.#place, ...place });
    this.#load();
  }

  #load = lastWins(async (isOvertaken) => {
    const [{ pinned, skipped }, { index, form }] = [this.#place, this.term];
    const place = { term: index, pinned: Object.fromEntries(pinned), skipped };
    const failed = (error) => ({ error: error.message });
    const reply = WITHOUT_NUMBERS[form] ? {} : await post("table", place).catch(failed);
    if (isOvertaken()) return;
    // A save may have made the table shorter.
    if (reply.cells?.length === 0 && skipped > 0) return this.#move({ skipped: 0 });
    this.#window = reply.cells && reply;
    const absence = () =>
      reply.error ? message({ message: reply.error }) : note(WITHOUT_NUMBERS[form]);
    fill(this.#body, this.#window ? heatMap(reply, form === "potential") : absence());
    fill(this.#foot, this.#window && this.#pager(reply));
    this.#heading.title = this.#window ? `${reply.file}:${reply.line}` : "";
    if (!this.#pins.hasChildNodes() && (pinned.size || this.#foot.hasChildNodes())) {
      fill(
        this.#pins,
        [...this.term.right, ...this.term.left].map((it) => this.#pin(it)),
      );
    }
    this.mark();
  });

  /** The control that keeps only one value of `variable`. */
  #pin({ name, labels }) {
    const options = ["any", ...labels].map((text, at) =>
      make("option", { value: at ? text : "" }, text),
    );
    const control = labels.length
      ? make("select", {}, options)
      : make("input", { placeholder: "any" });
    control.value = this.#place.pinned.get(name) ?? "";
    control.onchange = () => {
      const pinned = new Map(this.#place.pinned).set(name, control.value);
      if (!control.value) pinned.delete(name);
      this.#move({ pinned, skipped: 0 });
    };
    return make("label", {}, name, control);
  }

  #pager({ rows, columns, step }) {
    const [{ skipped }, shown] = [this.#place, columns.labels.length];
    const turn = (text, ariaLabel, to) => {
      const onclick = () => this.#move({ skipped: to });
      return make("button", { ariaLabel, onclick, disabled: to < 0 || to >= rows.total }, text);
    };
    const range = `${number(skipped + 1)}–${number(skipped + rows.labels.length)}`;
    return [
      rows.total > step && [
        turn("‹", "Earlier rows", skipped - step),
        turn("›", "Later rows", skipped + step),
        note(`Rows ${range} of ${number(rows.total)}.`),
      ],
      columns.total > shown && note(`The ${shown} heaviest of ${number(columns.total)} columns.`),
    ];
  }

  mark() {
    if (!this.#window) return;
    for (const [scope, side] of [
      ["row", this.#window.rows],
      ["col", this.#window.columns],
    ]) {
      const isKnown = (values) =>
        values.every((value, at) => known.get(side.variables[at]) === value);
      // A row has a heading for each variable, and a column has one for all.
      const picked = side.labels.flatMap((it) =>
        Array(scope === "row" ? it.length : 1).fill(isKnown(it)),
      );
      const headings = this.#body.querySelectorAll(`th[scope=${scope}]`);
      headings.forEach((heading, at) => heading.classList.toggle("picked", picked[at]));
    }
  }
}

/** A potential's colours are relative to its largest entry in view, since it has no scale. */
function heatMap({ rows, columns, cells }, isPotential) {
  const peak = (isPotential && Math.max(...cells.flat())) || 1;
  const cell = (weight) => {
    const kind = weight === 0 ? "td.zero" : weight > 0.72 * peak ? "td.hot" : "td";
    return withShare(make(kind, { title: weight }, entry(weight)), weight / peak);
  };
  const label = (scope) => (text) => make("th", { scope, title: text }, text);
  const variable = (name, properties) => make("th.variable", { title: name, ...properties }, name);
  const head = [
    make(
      "tr",
      {},
      rows.variables.map((name) => variable(name, { rowSpan: 2 })),
      variable(columns.variables.join(", "), { colSpan: columns.labels.length, scope: "colgroup" }),
    ),
    make(
      "tr",
      {},
      columns.labels.map((values) => label("col")(values.join(", "))),
    ),
  ];
  const line = (values, at) => make("tr", {}, values.map(label("row")), cells[at].map(cell));
  return make("table.heat", {}, make("thead", {}, head), make("tbody", {}, rows.labels.map(line)));
}
