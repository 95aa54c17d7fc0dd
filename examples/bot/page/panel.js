// The header, the banner, and the panel beside the arena.

import { $, element, fill, setNotice, setText } from "./dom.js";

const SENSORS = {
  S: "previous state",
  H: "health",
  W: "own weapon",
  OW: "enemy weapon",
  HN: "heard a noise",
  NE: "close enemies",
  PW: "weapon close",
  PH: "health close",
};

function percent(p) {
  if (p === 0) return "0";
  if (p < 0.0005) return "<0.1%";
  return p > 0.9995 && p < 1 ? ">99.9%" : `${(100 * p).toFixed(1)}%`;
}

function banner({ mode, lesson, paused, hasControls, fighters, guest }) {
  if (paused) return "Paused";
  if (lesson && !lesson.file) {
    if (!hasControls) return "Waiting for the teacher";
    return mode === "select" ? "Choose a behaviour to begin" : "Run or fire to begin";
  }
  return fighters[guest].body ? null : "Killed. Back in a moment…";
}

export class Panel {
  constructor(states, order) {
    this.states = states.map((state, index) => {
      const bar = element("span", {});
      const p = element("span", { className: "p" });
      const button = element(
        "button",
        { id: state, onclick: () => order({ select: state }) },
        element("kbd", {}, `${index + 1}`),
        element("span", { className: "name" }, state),
        element("span", { className: "bar" }, bar),
        p,
      );
      $("states").append(button);
      return { state, button, bar, p };
    });
    for (const [name, meaning] of Object.entries(SENSORS)) {
      const effect = element("dd", { id: `why-${name}`, className: "effect" });
      const value = element("dd", { id: name, className: "value" });
      $("senses").append(element("dt", { title: meaning }, element("code", {}, name), meaning), value, effect);
    }
  }

  show(view) {
    this.showControls(view);
    this.showDecision(view);
    this.showWhy(view);
    this.showScores(view);
    setNotice($("banner"), banner(view));
  }

  showLost() {
    setNotice($("banner"), "The game has stopped. Any recording is in its file.");
  }

  showControls({ mode, bots, chosen, hasControls, paused, speed }) {
    document.body.className = mode;
    for (const button of document.querySelectorAll("[data-mode]")) {
      button.setAttribute("aria-pressed", button.dataset.mode === mode);
    }
    for (const part of document.querySelectorAll("[data-in]")) part.hidden = part.dataset.in !== mode;
    $("bot-choice").hidden = mode !== "watch";
    fill($("bots"), bots.map((name, index) => [name, index === chosen]), ([name, selected]) =>
      element("option", { selected }, name));
    // Only a change is shown, so that a list which is open keeps what the user is pointing at.
    if (this.speed !== speed) $("pace").value = this.speed = speed;
    $("pause").setAttribute("aria-pressed", paused);
    $("watching").hidden = hasControls;
    for (const control of document.querySelectorAll("header :is(button, select), #finish, #discard, #dismiss")) {
      control.disabled = !hasControls;
    }
  }

  showDecision({ mode, hasControls, state: current, next, impossible, senses }) {
    this.states.forEach(({ state, button, bar, p }, index) => {
      button.disabled = mode !== "select" || !hasControls;
      button.setAttribute("aria-pressed", state === current);
      bar.style.width = `${100 * (next?.[index] ?? 0)}%`;
      setText(p, next ? percent(next[index]) : "");
    });
    const why = impossible
      ? "Its tables allow no behaviour with these sensors, so it carries on."
      : "This bot follows rules, and has no distribution.";
    setNotice($("no-bars"), next ? null : why);
    for (const [name, value] of senses) {
      setText($(name), value);
      $(name).dataset.value = value;
    }
  }

  showWhy({ mode, why }) {
    const hint = mode === "select" ? "pause for the pupil's reasons" : "";
    setText($("why"), why ? `why ${why.best}: effect on its odds` : hint);
    for (const name of Object.keys(SENSORS)) {
      const { verdict = "", without = null } = why?.effects.find((it) => it.variable === name) ?? {};
      const cell = $(`why-${name}`);
      // The reason why an effect is not measured is too long for the column.
      setText(cell, without === null && verdict ? "–" : verdict.replace("almost", "≈"));
      cell.title = without === null ? verdict : `Without ${name}, ${why.best} would have ${percent(without)}`;
      cell.dataset.sign = verdict.charAt(0);
    }
  }

  showScores({ fighters, guest }) {
    const rows = fighters.map(({ name, score }, seat) => [seat === guest, name, score.kills, score.deaths]);
    fill($("scores"), rows.sort((a, b) => b[2] - a[2]), ([own, ...cells]) =>
      element("tr", { className: own ? "own" : "" }, ...cells.map((cell) => element("td", {}, `${cell}`))));
  }
}
