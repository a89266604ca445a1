// The search box, and its list of objects, moments and records.

import * as api from "./api.js";
import { byId, element, fill, onKeys, reveal } from "./dom.js";
import { clock, counted, described, partsOf } from "./format.js";
import { glyph } from "./glyphs.js";
import { showError } from "./notices.js";
import { START, adjust, go, onMove, place } from "./place.js";
import { oneAtATime } from "./tasks.js";

const box = /** @type {HTMLInputElement} */ (byId("search"));
const results = byId("results");

/** @type {Partial<import("./place.js").Place>[]} Where each result leads. */
let targets = [];
let active = 0;
let answered = ""; // The text that the results are for.
let chooseOnArrival = false; // Enter was pressed before they came.

/** @param {boolean} open */
function setOpen(open) {
  byId("popup").hidden = !open;
  box.setAttribute("aria-expanded", String(open));
  if (!open) box.removeAttribute("aria-activedescendant");
}

/** @param {number} index */
function activate(index) {
  if (targets.length === 0) return;
  active = (index + targets.length) % targets.length;
  [...results.children].forEach((option, other) => option.setAttribute("aria-selected", String(other === active)));
  box.setAttribute("aria-activedescendant", results.children[active].id);
  reveal(results, results.children[active]);
}

/** @param {number} index */
function choose(index) {
  if (!targets[index]) return;
  go({ ...START, ...targets[index] });
  byId("scrubber").focus();
}

/** @param {string} object */
function objectResult(object) {
  const { kind, namespace, name } = partsOf(object);
  return { target: { object }, content: [element("b", {}, name), element("small", {}, `${kind} ${namespace}`)] };
}

/** @param {Row} row */
function rowResult({ object, seq, mark, text, time }) {
  const about = element("small", {}, `${described(object)} · ${clock(time)}`);
  return { target: { object, at: seq }, content: [glyph(mark), element("span", {}, text), about] };
}

/** @param {Found} found */
function showResults({ objects, moreObjects, records, moment, since }) {
  const all = [...(moment ? [rowResult(moment)] : []), ...objects.map(objectResult), ...records.map(rowResult)];
  targets = all.map(({ target }) => target);
  const options = all.map(({ content }, index) => {
    const option = element("li", { id: `result-${index}`, role: "option" }, content);
    option.addEventListener("click", () => choose(index));
    return option;
  });
  fill(results, options);
  fill(
    byId("results-note"),
    all.length === 0 && "Nothing matches. Try part of a name, a kind, a time such as 14:02, or a record's number. ",
    moreObjects > 0 && `${counted(moreObjects, "more object")}: add a namespace or a kind. `,
    since > 1 && `The text of records before #${since} is not searched.`,
  );
  setOpen(document.activeElement === box);
  activate(0);
}

const find = oneAtATime(async () => {
  const text = box.value;
  const found = text.trim() ? await api.search(text) : null;
  if (text !== box.value) return;
  answered = text;
  targets = [];
  if (found) showResults(found);
  else setOpen(false);
  if (chooseOnArrival) choose(0);
  chooseOnArrival = false;
}, showError);

export function focusSearch() {
  box.focus();
  box.select();
}

function followPlace() {
  if (box.value === place().q) return;
  box.value = place().q;
  if (box.value) box.focus();
  find();
}

box.addEventListener("input", () => {
  adjust({ q: box.value });
  find();
});
box.addEventListener("focus", find);
box.addEventListener("blur", () => setOpen(false));
byId("popup").addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
onKeys(box, {
  ArrowDown: () => activate(active + 1),
  ArrowUp: () => activate(active - 1),
  Enter: () => (answered === box.value ? choose(active) : (chooseOnArrival = true)),
  Escape: () => (box.value ? adjust({ q: "" }) : byId("scrubber").focus()),
});
onMove(followPlace);
followPlace();
