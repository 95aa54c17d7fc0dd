// Sends the keys and the mouse to the game, which answers with what to show.

import { Arena } from "./arena.js";
import { $, setText } from "./dom.js";
import { ROWS_A_SECOND, showNotes } from "./notes.js";
import { Panel } from "./panel.js";

const POLL_MS = 20;
const RETRY_MS = 1000;
// For this long after it is loaded or shown, a page takes the controls from one that has left.
const ARRIVING_MS = 2000;
// Discard asks twice before it deletes more rows than this.
const FEW_ROWS = 60 * ROWS_A_SECOND;
const CONFIRM_MS = 4000;
// Keys are named by position, so that the same keys work in every keyboard layout.
const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};

// The game tells its pages apart by this number.
const [page] = crypto.getRandomValues(new Uint32Array(1));
const map = await (await fetch("map")).json();
const arena = new Arena($("arena"), map);
const panel = new Panel(map.states, order);

const held = new Set();
// A click can start and end between two polls, and must still fire.
let firingUntil = 0;
let aim = null;
let shownAt = performance.now();
let confirmsDiscard = false;
// The game's last answer. The page keeps no state of the game's but this.
let view = { mode: "watch" };
let lastPost = Promise.resolve();

// Posts go one at a time, so that they arrive in order and no answer overtakes a later one.
function post(path, body) {
  const answered = lastPost.then(async () => {
    const response = await fetch(`${path}?page=${page}`, { method: "POST", body: JSON.stringify(body) });
    view = await response.json();
    arena.show(view);
    panel.show(view);
    showNotes(view);
  });
  lastPost = answered.catch(() => {});
  return answered;
}

function order(what) {
  post("order", what).catch(() => panel.showLost());
}

function controls() {
  const run = [0, 1].map((axis) => [...held].reduce((sum, key) => sum + (DIRECTIONS[key]?.[axis] ?? 0), 0));
  const fire = held.has("Space") || held.has("Pointer") || performance.now() < firingUntil;
  return { run, aim, fire, arriving: performance.now() - shownAt < ARRIVING_MS };
}

// A hidden page asks for nothing, so the game waits for it.
async function poll() {
  try {
    if (!document.hidden) await post("frame", controls());
    setTimeout(poll, POLL_MS);
  } catch {
    panel.showLost();
    setTimeout(poll, RETRY_MS);
  }
}

function leave() {
  held.clear();
  navigator.sendBeacon(`leave?page=${page}`);
}

function discard() {
  const isSure = confirmsDiscard || view.lesson?.rows <= FEW_ROWS;
  if (isSure) order("discard");
  else setTimeout(() => askToConfirm(false), CONFIRM_MS);
  askToConfirm(!isSure);
}

function askToConfirm(asks) {
  confirmsDiscard = asks;
  setText($("discard"), asks ? "Really discard?" : "Discard");
}

// Whether Enter would do something on `target`. It does nothing on a choice that is already made.
function takesEnter(target) {
  return target.matches("button, summary") && !target.matches(':is(nav, #states) [aria-pressed="true"]');
}

// A key of the game takes the focus from any button, so that Enter then finishes.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !view.hasControls) return;
  const { mode, paused } = view;
  const state = map.states[/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] - 1];
  if (event.code === "KeyP") {
    if (!event.repeat) order({ pause: !paused });
  } else if (mode === "select" && state) {
    order({ select: state });
    event.target.blur();
  } else if (mode === "play" && (event.code in DIRECTIONS || event.code === "Space")) {
    held.add(event.code);
    event.target.blur();
  } else if (mode !== "watch" && event.key === "Enter" && !takesEnter(event.target)) {
    if (!event.repeat) order({ mode: "watch" });
  } else {
    return;
  }
  event.preventDefault();
});
addEventListener("pagehide", leave);
document.addEventListener("visibilitychange", () => (document.hidden ? leave() : (shownAt = performance.now())));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("pointermove", (event) => (aim = arena.pointAt(event)));
addEventListener("pointerup", () => held.delete("Pointer"));
addEventListener("blur", () => held.clear());
$("arena").addEventListener("pointerdown", (event) => {
  aim = arena.pointAt(event);
  held.add("Pointer");
  firingUntil = performance.now() + 80;
});

// After a click or a choice, the keys belong to the game again.
addEventListener("click", (event) => event.detail > 0 && event.target.closest("button, summary")?.blur());
addEventListener("change", (event) => view.mode !== "watch" && event.target.blur());
for (const button of document.querySelectorAll("[data-mode]")) {
  button.onclick = () => order({ mode: button.dataset.mode });
}
$("finish").onclick = () => order({ mode: "watch" });
$("discard").onclick = discard;
$("dismiss").onclick = () => order("dismiss_faults");
$("take").onclick = () => order("take_controls");
$("pause").onclick = () => order({ pause: !view.paused });
$("pace").onchange = (event) => order({ speed: Number(event.target.value) });
$("bots").onchange = (event) => order({ bot: event.target.selectedIndex });

poll();
