// The whole source in one strip, with the visible time marked. Pressing it moves there.

import { blank, colour, onRestyle } from "./canvas.js";
import { byId } from "./dom.js";
import { fractionAcross, onDrag } from "./drag.js";
import { adjust } from "./place.js";
import { around, fractionOf, lengthOf, timeAt } from "./span.js";
import { oncePerFrame } from "./tasks.js";

const strip = byId("minimap");
/** @type {{source: Source, span: Span} | null} */
let shown = null;

const redraw = oncePerFrame(() => {
  if (!shown) return;
  const { source, span } = shown;
  const { pen, width, height } = blank(strip);
  const most = Math.max(1, ...source.density);
  const pitch = width / source.density.length;
  pen.fillStyle = colour("other");
  source.density.forEach((count, index) => {
    const bar = Math.ceil(Math.sqrt(count / most) * (height - 6));
    pen.fillRect(index * pitch, height - bar, Math.max(1, pitch - 2), bar);
  });
  const [left, right] = [span.from, span.to].map((time) =>
    Math.min(Math.max((fractionOf(source, time) || 0) * width, 1), width - 4),
  );
  Object.assign(pen, { fillStyle: colour("veil"), strokeStyle: colour("accent"), lineWidth: 1.5 });
  pen.fillRect(left, 1, Math.max(3, right - left), height - 2);
  pen.strokeRect(left, 1, Math.max(3, right - left), height - 2);
});

/** @param {Source} source @param {Span} span */
export function showMinimap(source, span) {
  shown = { source, span };
  redraw();
}

/** @param {PointerEvent} event */
function centre(event) {
  if (shown) adjust({ span: around(timeAt(shown.source, fractionAcross(strip, event)), lengthOf(shown.span)) });
}

onDrag(strip, (press) => {
  centre(press);
  return { move: centre };
});
onRestyle(strip, redraw);
