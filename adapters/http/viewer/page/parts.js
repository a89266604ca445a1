// What the inspector's panels are made of.

import { element } from "./dom.js";
import { clock, described } from "./format.js";
import { glyph } from "./glyphs.js";
import { link } from "./place.js";

/** @typedef {import("./dom.js").Child} Child */

/** @type {Map<string, boolean>} Folds stay as the reader left them while the time changes. */
const opened = new Map();

/**
 * Null if it has no content.
 * @param {string} title
 * @param {...(Child | Child[])} content
 */
export function section(title, ...content) {
  return content.flat().some(Boolean) ? element("section", {}, element("h3", {}, title), ...content) : null;
}

/**
 * @param {string} title
 * @param {() => Child} content Made when it is first opened.
 */
export function fold(title, content, open = false) {
  const details = element("details", {}, element("summary", {}, title));
  const update = () => {
    opened.set(title, details.open);
    if (details.open && details.children.length === 1) details.append(content() || "");
  };
  details.open = opened.get(title) ?? open;
  details.addEventListener("toggle", update);
  update();
  return details;
}

/** @param {Child} text */
export const aside = (text) => element("p", { class: "aside" }, text);

/**
 * Links to records.
 * @param {Row[]} rows
 * @param {(row: Row) => string} objectOf Whose lanes to show with each.
 */
export function rowLinks(rows, objectOf) {
  const items = rows.map((row) => {
    const title = element("b", {}, described(row.object));
    const parts = [glyph(row.mark), title, element("time", {}, clock(row.time)), element("span", {}, row.text)];
    return element("li", {}, link({ object: objectOf(row), at: row.seq }, "card", ...parts));
  });
  return items.length > 0 && element("ul", { class: "cards" }, items);
}
