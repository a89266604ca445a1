// The inspector's first tab: where to start, why an object is as it is, or what led to one record and came of it.

import { element } from "./dom.js";
import { clock, counted, day, described, duration, micros } from "./format.js";
import { GLYPHS, glyph, markOf } from "./glyphs.js";
import { aside, fold, rowLinks, section } from "./parts.js";
import { link, place } from "./place.js";
import { diffView, valueView } from "./values.js";

const MOST_CHANGES_UNFOLDED = 4;

/** @param {Step} step @param {Step | undefined} before */
function stepView(step, before) {
  const { changes = [], outcome, repeats } = step;
  const wait = before ? micros(step.time) - micros(before.time) : 0;
  const about = [clock(micros(step.time)), wait >= 1000 && `+${duration(wait)}`, repeats && `${repeats + 1} times`];
  return element(
    "li",
    {},
    glyph(markOf(step)),
    link({ object: place().object, at: step.seq }, "", step.text),
    element(
      "small",
      {},
      about.filter(Boolean).join(" · "),
      outcome && element("span", { class: `badge ${step.failed ? "bad" : step.withheld ? "" : "good"}` }, outcome),
    ),
    changes.length > MOST_CHANGES_UNFOLDED
      ? fold(`${counted(changes.length, "field")} changed at #${step.seq}`, () => diffView(changes))
      : diffView(changes),
  );
}

/** @param {Step[]} steps */
function stepsView(steps) {
  return (
    steps.length > 0 &&
    element(
      "ol",
      { class: "steps" },
      steps.map((step, index) => stepView(step, steps[index - 1])),
    )
  );
}

/** @param {Standing} standing */
function standingView({ state, reason, since, waiting, waitsFor = [] }) {
  const badge = state && element("span", { class: `badge ${waiting ? "bad" : ""}` }, state);
  return [
    (state || reason) && element("p", {}, badge, " ", reason !== state && reason),
    waitsFor.map((awaited) => element("p", {}, element("b", {}, "Waits for "), awaited)),
    since && aside(`Since ${day(micros(since))} ${clock(micros(since))}`),
  ].flat();
}

/** @param {Overview} overview */
export function startPanel({ failures, edits }) {
  /** @param {Row} row */
  const own = (row) => row.object;
  return [
    element("h2", {}, "What happened?"),
    aside("Search for an object to see why it last changed, or click any mark to see what led to it."),
    section("Latest failures", rowLinks(failures, own) || aside("None among the recent records.")),
    section("Latest edits", rowLinks(edits, own) || aside("None among the recent records.")),
  ];
}

/** @param {Explanation} explanation */
export function objectPanel({ headline, cause, chain, afterwards, gap, standing }) {
  return [
    element("p", { class: "kicker" }, "The last thing that mattered"),
    element("h2", {}, headline),
    cause && element("p", { class: "cause" }, element("b", {}, "Because "), cause),
    section("Now", standingView(standing ?? {})),
    section("How it came about", gap && aside(gap), stepsView(chain)),
    section("Since then", stepsView(afterwards)),
  ];
}

/** @param {Detail} detail */
export function recordPanel({ row, record, explanation, changes, effects, followers, moreFollowers }) {
  const causes = explanation.chain.filter((step) => step.seq < row.seq);
  const own = explanation.chain.find((step) => step.seq === row.seq);
  const reason = row.type === "decision" ? record.body?.made?.reason : undefined;
  const title = reason ?? (own ? [own.text, own.outcome].filter(Boolean).join(": ") : row.text);
  const label = row.type === "decision" ? "Decision" : GLYPHS[row.mark].label;
  return [
    element("p", { class: "kicker" }, glyph(row.mark), `${label} #${row.seq} · ${day(row.time)} ${clock(row.time)}`),
    element("h2", {}, title),
    row.object && element("p", {}, link({ object: row.object, at: row.seq }, "", described(row.object))),
    section("Causes", explanation.gap && aside(explanation.gap), stepsView(causes)),
    section("Changes", diffView(changes.length > 0 ? changes : (own?.changes ?? []))),
    section("Effects", stepsView(effects) || (row.type === "decision" && aside("It asked nothing of the cluster."))),
    section(
      "Led to",
      rowLinks(followers, () => place().object),
      moreFollowers > 0 && aside(`And ${counted(moreFollowers, "more record")}.`),
    ),
    fold("The record as it is stored", () => valueView(record)),
  ];
}
