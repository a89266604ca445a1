// The time axis as a slider: dragging it, or its keys, moves through the records.

import * as api from "./api.js";
import { byId, onKeys, printable } from "./dom.js";
import { fractionAcross, onDrag } from "./drag.js";
import { clock, described } from "./format.js";
import { showError } from "./notices.js";
import { adjust, go, place } from "./place.js";
import { jumpToEnd, step } from "./records.js";
import { panned, timeAt } from "./span.js";
import { oneAtATime } from "./tasks.js";
import { showPlayhead, visibleSpan } from "./timeline.js";

const slider = byId("scrubber");
let dragging = false;
let time = 0;

const chooseRecord = oneAtATime(async () => {
  const { rows } = await api.rows({ object: place().object, time, reach: 1 });
  if (rows.length > 0) adjust({ at: rows[0].seq });
}, showError);

/** @param {PointerEvent} event */
function scrub(event) {
  time = timeAt(visibleSpan(), fractionAcross(slider, event));
  showPlayhead(time);
  chooseRecord();
}

/** @param {Source} source @param {Row | null} chosen */
export function showPosition(source, chosen) {
  if (!dragging) showPlayhead(chosen?.time ?? null);
  const text = chosen ? `${clock(chosen.time)}, ${described(chosen.object)}: ${chosen.text}` : "The newest record";
  const values = { min: source.first, max: source.last, now: chosen?.seq ?? source.last, text: printable(text) };
  for (const [name, value] of Object.entries(values)) slider.setAttribute(`aria-value${name}`, String(value));
}

/** @param {number} direction @returns {(event: KeyboardEvent) => void} */
const move = (direction) => (event) =>
  event.shiftKey ? adjust({ span: panned(visibleSpan(), direction / 4) }) : step(direction);

onDrag(slider, (press) => {
  dragging = true;
  go({ tab: "state", span: visibleSpan() });
  scrub(press);
  return { move: scrub, end: () => (dragging = false) };
});
onKeys(slider, {
  ArrowLeft: move(-1),
  ArrowRight: move(1),
  ArrowDown: move(-1),
  ArrowUp: move(1),
  PageDown: () => step(-10),
  PageUp: () => step(10),
  Home: () => jumpToEnd("first"),
  End: () => jumpToEnd("last"),
});
