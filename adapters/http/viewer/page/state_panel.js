// The inspector's second tab: an object, and all that reckon knew of it, at one moment.

import { element } from "./dom.js";
import { clock, day, described, micros } from "./format.js";
import { glyph } from "./glyphs.js";
import { aside, fold, section } from "./parts.js";
import { link, place } from "./place.js";
import { diffView, valueView } from "./values.js";

const HIDDEN = "Hidden, since it may hold a Secret's values. Start the viewer with --include-sensitive to see it.";

/** @param {string} title @param {Json | undefined} value */
const valueFold = (title, value) => fold(title, () => (value === undefined ? aside(HIDDEN) : valueView(value)));

/** @param {Knowledge} knew */
function knowledgeView({ objects, messages, outcomes, users, settings, notes }) {
  return [
    ...messages.map(({ from, value }) => valueFold(`What it heard from ${described(from)}`, value)),
    ...objects.map(({ object, manifest }) => valueFold(described(object), manifest)),
    outcomes.length > 0 &&
      valueFold(
        "Outcomes of its requests",
        outcomes.map(({ outcome }) => outcome ?? null),
      ),
    users !== undefined && valueFold("Its users", users),
    notes !== undefined && valueFold("Its notes from the decision before", notes),
    settings !== undefined && valueFold("reckon's settings", settings),
  ];
}

/** @param {Snapshot} snapshot */
function objectView({ exists, censored, seq, manifest }) {
  if (censored) return aside(HIDDEN);
  if (!exists) return aside(seq ? "It had been deleted." : "reckon had not seen it yet.");
  return fold("As reckon last saw it", () => valueView(manifest ?? null), true);
}

/** @param {Snapshot} snapshot */
export function statePanel(snapshot) {
  const { object, at, time, decision, knew, deltas } = snapshot;
  const changed = deltas.flatMap(({ subject, what, changes }) => [aside(`${subject}: ${what}`), diffView(changes)]);
  return [
    element("p", { class: "kicker" }, `At #${at} · ${day(micros(time))} ${clock(micros(time))}`),
    element("h2", {}, described(object)),
    decision &&
      element(
        "p",
        { class: "cause" },
        glyph("decision"),
        element("b", {}, " Last decision "),
        link({ object: place().object, at: decision.seq }, "", decision.reason ?? "hidden"),
      ),
    section("The object", objectView(snapshot)),
    section("What reckon knew when it decided", knew && knowledgeView(knew)),
    section("New with this record", changed),
  ];
}

export const noStatePanel = () => [aside("Choose an object or one of its records, and drag along the time axis.")];
