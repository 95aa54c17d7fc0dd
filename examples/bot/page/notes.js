// What stands under the arena: errors, the lesson under way, and what a lesson did.

import { $, element, fill, setNotice, setText } from "./dom.js";

export const ROWS_A_SECOND = 10;

export function showNotes(view) {
  showErrors(view);
  showLesson(view);
  showReview(view);
  const isWatching = view.mode === "watch";
  $("unmet").hidden = !isWatching || view.unmet.length === 0;
  showFindings($("unmet-list"), view.unmet);
  const edited = view.edited.map((path) => `${path} was edited, so it stays as it is.`);
  setNotice($("edited"), isWatching ? edited.join("\n") : null);
}

function showErrors({ faults, mistakes }) {
  const kept = mistakes.map((mistake) => `${mistake}\n\nThe bot keeps its old tables.`);
  fill($("mistake"), [...kept, ...faults], printout);
  $("errors").hidden = faults.length + mistakes.length === 0;
  $("dismiss").hidden = faults.length === 0;
}

function showLesson({ lesson, review }) {
  $("lesson").hidden = !lesson;
  if (!lesson) return;
  $("lesson").classList.toggle("recording", Boolean(lesson.file));
  setText($("progress"), lesson.file ? `Recording ${duration(lesson.rows)}` : "Not recording yet");
  setText($("origin"), `starting from ${lesson.from}`);
  setText($("file"), lesson.file ?? "");
  // A paused lesson has a review, whose count is the more exact.
  showGaps($("gaps"), (review ?? lesson).gaps);
}

function showReview({ review, lesson, saved }) {
  $("review").hidden = !review;
  if (!review) return;
  setText($("review-title"), lesson ? "What the lesson has changed so far" : "What the last lesson changed");
  setText($("review-from"), `${duration(review.rows)}, starting from ${review.from}`);
  $("review-gaps").hidden = $("saved").hidden = Boolean(lesson);
  showGaps($("review-gaps"), review.gaps);
  showFindings($("change"), [review.change]);
  setText($("review-verdict"), review.unmet.length > 0
    ? `The expectations of ${review.from}, checked on the pupil:`
    : `No expectation of ${review.from} is unmet.`);
  showFindings($("review-unmet"), review.unmet);
  fill($("files"), saved, (path) => element("li", {}, element("code", {}, path)));
}

function showGaps(target, { behaviours, situations }) {
  const gaps = [...behaviours, ...situations];
  target.classList.toggle("warning", gaps.length > 0);
  setText(target, gaps.length > 0
    ? `Not yet covered: ${gaps.join(", ")}`
    : "Every behaviour and every value of a sensor is covered.");
}

function showFindings(list, findings) {
  fill(list, findings, ({ summary, text }) =>
    element("details", {}, element("summary", {}, summary), printout(text)));
}

// Lines wrap, since a number that the edge had cut short would read as another. But a diagnostic
// that draws its source would lose its shape, so it scrolls.
function printout(text) {
  return element("pre", { className: text.includes("╭") ? "drawing" : "" }, text);
}

function duration(rows) {
  const seconds = Math.floor(rows / ROWS_A_SECOND);
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
}
