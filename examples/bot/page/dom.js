// Small changes to the page. Names from files are only ever set as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Rewriting the same text would lose the reader's selection.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function setNotice(target, text) {
  setText(target, text ?? "");
  target.hidden = !text;
}

// Rebuilds `list` from `entries`, but only if they have changed.
export function fill(list, entries, make) {
  const key = JSON.stringify(entries);
  if (list.dataset.key === key) return;
  list.dataset.key = key;
  list.replaceChildren(...entries.map(make));
}
