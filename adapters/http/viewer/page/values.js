// Values and their changes, laid out as YAML is.

import { element } from "./dom.js";
import { counted } from "./format.js";

const MOST_LINES = 2000;
const MOST_CHANGES = 100;
const PLAIN = /^(?!(true|false|null)$)[A-Za-z_/][\w./@=+-]*( [\w./@=+-]+)*$/;

/** @typedef {{lead: string, key: string, text: string}} Line */

/** @param {Json} value @returns {value is Json[] | {[key: string]: Json}} */
const isNested = (value) => typeof value === "object" && value !== null && Object.keys(value).length > 0;

/** @param {Json} value */
const scalar = (value) => (typeof value === "string" && PLAIN.test(value) ? value : JSON.stringify(value));

/** @param {Line} line @param {string} lead @returns {Line} */
const indented = (line, lead = "  ") => ({ ...line, lead: lead + line.lead });

/** @param {Json} value @returns {Line[]} */
function linesOf(value) {
  if (typeof value === "string" && value.includes("\n")) {
    return ["|", ...value.split("\n")].map((text, index) => ({ lead: index ? "  " : "", key: "", text }));
  }
  if (!isNested(value)) return [{ lead: "", key: "", text: scalar(value) }];
  if (Array.isArray(value)) {
    return value.flatMap((item) => linesOf(item).map((line, index) => indented(line, index ? "  " : "- ")));
  }
  return Object.entries(value).flatMap(([name, member]) => {
    const key = `${scalar(name)}: `;
    const lines = linesOf(member);
    if (!isNested(member)) return [{ ...lines[0], key }, ...lines.slice(1)];
    return [{ lead: "", key, text: "" }, ...lines.map((line) => indented(line))];
  });
}

/** @param {Json} value */
function textOf(value) {
  const lines = linesOf(value);
  const shown = lines
    .slice(0, MOST_LINES)
    .flatMap(({ lead, key, text }) => [lead, key && element("span", { class: "key" }, key), `${text}\n`]);
  return lines.length > MOST_LINES ? [...shown, `… and ${counted(lines.length - MOST_LINES, "more line")}`] : shown;
}

/** @param {Json} value */
export const valueView = (value) => element("pre", { class: "value" }, textOf(value));

/** @param {Change[]} changes */
export function diffView(changes) {
  if (changes.length === 0) return null;
  const more = changes.length - MOST_CHANGES;
  return element(
    "div",
    { class: "diff" },
    changes
      .slice(0, MOST_CHANGES)
      .flatMap(({ path, before, after }) => [
        element("code", {}, path),
        before !== null && element("del", {}, textOf(before)),
        after !== null && element("ins", {}, textOf(after)),
      ]),
    more > 0 && element("code", {}, `… and ${counted(more, "more field")}`),
  );
}
