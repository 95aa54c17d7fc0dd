// Builds elements. Strings only ever become text nodes, so a model's names cannot be markup.

export const byId = (id) => document.getElementById(id);

/** `make("td.hot", { title }, "text")`. Children that are false or missing are left out. */
export function make(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

export function makeSvg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Gives the style sheet a number to draw with, as `--share`. */
export function withShare(element, share) {
  element.style.setProperty("--share", share);
  return element;
}

export const note = (...children) => make("p.note", {}, ...children);

/** What a message puts in backticks is shown as code. */
export const marked = (text) =>
  text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

/** A diagnostic without its source lines. */
export function message({ severity = "error", message, help }) {
  return make(
    `div.message.${severity}`,
    {},
    make("p", {}, marked(message)),
    help && note(marked(help)),
  );
}

export const number = (count) =>
  count < 1e15 ? count.toLocaleString("en") : count.toExponential(1).replace("+", "");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Rounding never makes an outcome look impossible or certain. */
export function percent(p) {
  if (p === 0 || p === 1) return `${p * 100}%`;
  if (p < 0.001) return "<0.1%";
  return p > 0.999 ? ">99.9%" : `${(p * 100).toFixed(1)}%`;
}

/** An entry of a table, to three digits, with the same care. */
export function entry(weight) {
  if (weight === 0) return "0";
  if (weight < 0.001 || weight >= 1e5) return weight.toExponential(1).replace(/\.0|\+/g, "");
  const rounded = Number(weight.toPrecision(3));
  return rounded === 1 && weight < 1 ? ">0.999" : String(rounded);
}
