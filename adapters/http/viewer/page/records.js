// The list of the records around the chosen one, and stepping through them.

import * as api from "./api.js";
import { byId, element, fill, onKeys, reveal } from "./dom.js";
import { clock, described, partsOf } from "./format.js";
import { glyph } from "./glyphs.js";
import { showError } from "./notices.js";
import { adjust, go, place } from "./place.js";
import { around, holds, lengthOf } from "./span.js";
import { visibleSpan } from "./timeline.js";

const REACH = 60;
const MARGIN = 15; // More rows are fetched when the chosen one is this near an end.

const list = byId("records");
/** @type {Rows} */
let loaded = { rows: [], older: false, newer: false };
/** @type {number | null} Where stepping starts while no record is chosen. */
let anchor = null;

/**
 * The index of the last row that is not after a position.
 * @param {number | null} at
 */
const indexOf = (at) => loaded.rows.filter((row) => row.seq <= (at ?? Infinity)).length - 1;

/**
 * The place that has a row chosen, and in view.
 * @param {Row} row
 */
function placeOf(row) {
  const span = visibleSpan();
  return { at: row.seq, span: holds(span, row.time) ? span : around(row.time, lengthOf(span)) };
}

/** @param {Row} row */
function optionOf(row) {
  const { kind, name } = partsOf(row.object);
  const option = element(
    "li",
    { id: `record-${row.seq}`, role: "option", class: row.mark },
    element("time", {}, clock(row.time)),
    glyph(row.mark),
    element("span", { class: "object", title: described(row.object) }, element("small", {}, kind), " ", name),
    element("span", { class: "text", title: row.text }, row.text),
    element("span", { class: "seq" }, `#${row.seq}`),
  );
  option.addEventListener("click", () => go(placeOf(row)));
  return option;
}

/** @param {number | null} at */
function isAtHand(at) {
  const index = indexOf(at);
  const { rows, older, newer } = loaded;
  return rows.length > 0 && (!older || index >= MARGIN) && (!newer || index < rows.length - MARGIN);
}

export function forgetRecords() {
  loaded = { rows: [], older: false, newer: false };
  fill(list);
}

/** @param {string} object @param {number | null} at @param {Step[]} story @param {number | null} event */
export async function showRecords(object, at, story, event) {
  anchor = at ?? event;
  if (!isAtHand(anchor)) {
    loaded = await api.rows({ object, at: anchor, reach: REACH });
    fill(list, loaded.rows.map(optionOf));
  }
  byId("earlier").toggleAttribute("disabled", !loaded.older);
  byId("later").toggleAttribute("disabled", !loaded.newer);
  const told = new Set(story.map(({ seq }) => seq));
  loaded.rows.forEach(({ seq }, index) => {
    list.children[index].setAttribute("aria-selected", String(seq === at));
    list.children[index].classList.toggle("told", told.has(seq));
  });
  const option = list.children[indexOf(anchor)];
  list.setAttribute("aria-activedescendant", at && option ? option.id : "");
  if (option) reveal(list, option);
}

/**
 * Chooses a later record, or an earlier one for a negative distance.
 * @param {number} distance
 */
export function step(distance) {
  const { at } = place();
  const index = at === null ? indexOf(anchor) : indexOf(at) + distance;
  const row = loaded.rows[Math.min(Math.max(index, 0), loaded.rows.length - 1)];
  if (row) (at === null ? go : adjust)(placeOf(row));
}

/** @param {"first" | "last"} end */
export function jumpToEnd(end) {
  const asked = api.rows({ object: place().object, reach: 1, at: end === "first" ? 1 : null });
  asked.then(({ rows }) => rows.length > 0 && go(placeOf(rows[0])), showError);
}

onKeys(list, {
  ArrowUp: () => step(-1),
  ArrowDown: () => step(1),
  PageUp: () => step(-10),
  PageDown: () => step(10),
  Home: () => jumpToEnd("first"),
  End: () => jumpToEnd("last"),
});
byId("earlier").addEventListener("click", () => go(placeOf(loaded.rows[0])));
byId("later").addEventListener("click", () => go(placeOf(loaded.rows[loaded.rows.length - 1])));
