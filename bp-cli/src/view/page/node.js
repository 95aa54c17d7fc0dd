// What one variable looks like on the graph.

import { counted, fill, make, percent, withShare } from "./dom.js";

/** With more values than this, a variable shows a histogram in place of rows. */
const ROWS = 6;
/** These agree with `.node` in the style sheet. */
const SIZE = { narrowest: 148, widest: 240, letter: 9.5, heading: 25, row: 16, padding: 5 };

export function sizeOf({ name, count }) {
  const rows = count > ROWS ? 3 : Math.max(count, 2);
  const width = Math.min(SIZE.widest, Math.max(SIZE.narrowest, SIZE.letter * (name.length + 2)));
  return { width, height: SIZE.heading + rows * SIZE.row + SIZE.padding };
}

/**
 * Fills `element`. `marginal` lists [position, label, p] for the likeliest values, if there is one.
 * `field` is there if the variable is known or can be made so, which `toggle(label)` does.
 */
export function paint(element, variable, { marginal, field, isFar, toggle }) {
  const known = field?.setting?.value;
  const best = marginal?.reduce((a, b) => (b[2] > a[2] ? b : a));
  const hasNumbers = variable.form !== "unknown" && variable.form !== "input";
  const title = [variable.name, variable.doc].filter(Boolean).join("\n");
  const heading = make("button.name", { title }, make("span", {}, variable.name));
  heading.style.setProperty("--letters", variable.name.length);
  if (!hasNumbers && !isFar) heading.append(make("small", {}, variable.form));

  const value = (selector, label, p, ...children) => {
    const title = p === undefined ? label : `${label}: ${p}`;
    const button = make(
      selector,
      { title, disabled: !field || field.isFixed, tabIndex: -1 },
      ...children,
    );
    button.addEventListener("click", (event) => {
      event.stopPropagation();
      toggle(label);
    });
    button.classList.toggle("chosen", label === known);
    return button;
  };
  const words = (label, p) => [
    make("span", {}, label),
    p !== undefined && make("b", {}, percent(p)),
  ];
  const summary = () => {
    if (known !== undefined) return withShare(make("p.summary", {}, words(known)), 1);
    if (best) return withShare(make("p.summary", {}, words(best[1], best[2])), best[2]);
    const size = variable.sizeless ? "no size yet" : counted(variable.count, "value");
    return !isFar && make("p.summary", {}, size);
  };
  const row = (label, position) => {
    const p = known === undefined ? marginal?.[position]?.[2] : undefined;
    return withShare(value("button.row", label, p, words(label, p)), p ?? Number(label === known));
  };
  const column = ([position, label, p]) => {
    const bar = withShare(value("button", label, p), p / best[2]);
    bar.style.left = `${(100 * position) / variable.count}%`;
    bar.style.width = `${100 / variable.count}%`;
    return bar;
  };

  if (isFar) fill(element, heading, summary());
  else if (variable.count <= ROWS) fill(element, heading, variable.labels.map(row));
  else fill(element, heading, make("div.histogram", {}, marginal?.map(column)), summary());
}
