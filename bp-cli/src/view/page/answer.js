// An answer and its reasons.

import { make, marked, message, note, number, withShare } from "./dom.js";

/** How many outcomes are shown of an answer that is too long to send whole. */
const TOP = 12;

/** The elements for the server's reply to a question, or to a request for all marginals. */
export function answerOf(reply) {
  if (reply.errors) return section("No answer", reply.errors.map(message));
  if (reply.outcomes) return [distribution(reply), reply.effects.length > 0 && reasons(reply)];
  if (!reply.marginals || !reply.fields.some((field) => field.setting)) return [];
  // Adding zero turns the -0 of rounding into 0.
  const log10 = (Number(reply.log10_evidence.toFixed(6)) + 0).toFixed(6);
  return section("Evidence", make("p.evidence", {}, "log10 P(evidence) = ", make("b", {}, log10)));
}

const section = (heading, ...children) => make("section", {}, make("h2", {}, heading), ...children);
const subject = (text) => make("span.subject", { title: text }, text);

function distribution({ searched, outcomes, total, filter, warning }) {
  // Among the pick of a long list, declared order would hide the best.
  const listed =
    total > outcomes.length ? outcomes.toSorted((a, b) => b.p - a.p).slice(0, TOP) : outcomes;
  const row = ({ labels, p, shown, best }) => {
    const label = labels.join(", ");
    const cells = [
      make("th", { title: label }, label),
      make("td.bar"),
      make("td", { title: p }, shown),
    ];
    return withShare(make(best ? "tr.best" : "tr", {}, cells), p);
  };
  return section(
    ["Answer ", subject(searched.join(", "))],
    make("table.outcomes", {}, listed.map(row)),
    total > listed.length && note(`The ${listed.length} likeliest of ${number(total)} outcomes.`),
    filter && note("This is the first step of the filter."),
    warning && message(warning),
  );
}

function reasons({ best, effects }) {
  // An infinite effect comes as null, and fills its bar. A doubling of the odds never does.
  const longest = effects.reduce((most, { log_likelihood_ratio }) => Math.max(most, Math.abs(log_likelihood_ratio)), 2);
  const row = ({ cells: [evidence, without, verdict], measured, log_likelihood_ratio }) => {
    const heading = make("th", { title: evidence }, evidence);
    if (!measured) return make("tr", {}, heading, make("td.note", { colSpan: 2 }, marked(verdict)));
    const effect = make(log_likelihood_ratio < 0 ? "td.effect.against" : "td.effect", {}, marked(verdict));
    const cells = [heading, make("td", {}, without), effect];
    return withShare(make("tr", {}, cells), Math.abs(log_likelihood_ratio ?? longest) / longest);
  };
  const headings = ["evidence", "p without", "effect on the odds"].map((text) =>
    make("th", {}, text),
  );
  const head = make("thead", {}, make("tr", {}, headings));
  return section(
    ["Why ", subject(best)],
    make("table.reasons", {}, head, make("tbody", {}, effects.map(row))),
  );
}
