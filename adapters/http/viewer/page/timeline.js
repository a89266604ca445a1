// The lanes: their labels, the plot with its pan, zoom and click, and the axis above it.

import { blank, onRestyle } from "./canvas.js";
import { Crowds } from "./crowds.js";
import { byId, fill } from "./dom.js";
import { fractionAcross, onDrag } from "./drag.js";
import { clock, counted, day, duration } from "./format.js";
import { GLYPHS, glyph } from "./glyphs.js";
import { revealLabel, showLabels } from "./labels.js";
import { showError } from "./notices.js";
import { drawAxis, drawLanes, spotAt, visibleLanes } from "./paint.js";
import { adjust, go } from "./place.js";
import { around, lengthOf, panned, zoomed } from "./span.js";
import { oncePerFrame } from "./tasks.js";

const scroller = byId("lanes");
const plot = byId("plot");
const tip = byId("tip");

const redraw = oncePerFrame(draw);
const crowds = new Crowds(redraw, showError);
/** @type {import("./paint.js").Picture} */
const picture = {
  span: around(0, 1),
  lanes: [],
  scroll: 0,
  crowdsOf: crowds.of,
  story: [],
  chosen: null,
  playhead: null,
};
/** @type {import("./paint.js").Spot[]} */
let spots = [];

function draw() {
  picture.scroll = scroller.scrollTop;
  const surface = blank(plot);
  const visible = picture.lanes.slice(...visibleLanes(picture, surface.height)).map((lane) => lane.object);
  const isComplete = crowds.want(visible, picture.span, surface.width);
  spots = drawLanes(surface, picture);
  drawAxis(blank(byId("axis")), picture);
  // Writing even the same value would have the browser lay the page out again.
  if (scroller.getAttribute("aria-busy") !== `${!isComplete}`) scroller.setAttribute("aria-busy", `${!isComplete}`);
  byId("no-marks").toggleAttribute("hidden", !isComplete || spots.some(({ x }) => x >= 0 && x <= surface.width));
  const extent = `${day(picture.span.from)} UTC · ${duration(lengthOf(picture.span))}`;
  if (byId("extent").textContent !== extent) fill(byId("extent"), extent);
}

export const visibleSpan = () => picture.span;

/** @param {Span} span */
export function showSpan(span) {
  picture.span = span;
  redraw();
}

/** @param {Lane[]} lanes */
export function showLanes(lanes) {
  picture.lanes = lanes;
  crowds.forget();
  scroller.style.setProperty("--lanes", String(lanes.length));
  scroller.scrollTop = 0;
  showLabels(lanes);
  redraw();
}

/** @param {Step[]} story @param {Row | null} chosen */
export function showStory(story, chosen) {
  Object.assign(picture, { story, chosen });
  revealLabel(picture.lanes.findIndex((lane) => lane.object === chosen?.object));
  redraw();
}

/** @param {number | null} time */
export function showPlayhead(time) {
  picture.playhead = time;
  redraw();
}

/** @param {PointerEvent} event */
function hover(event) {
  const spot = event.buttons === 0 ? spotAt(spots, event.offsetX, event.offsetY) : null;
  plot.classList.toggle("over-mark", spot !== null);
  tip.hidden = !spot;
  if (!spot) return;
  const more = spot.count > 1 && `${counted(spot.count, "record")}; double-click to zoom in`;
  fill(tip, glyph(spot.mark), `${GLYPHS[spot.mark].label} #${spot.seq} at ${clock(spot.time)}`, more && ` · ${more}`);
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

/** @param {WheelEvent} event */
function wheel(event) {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
  const span =
    event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)
      ? panned(picture.span, ((event.deltaX || event.deltaY) * unit) / plot.clientWidth)
      : zoomed(picture.span, Math.exp((event.deltaY * unit) / 300), fractionAcross(plot, event));
  adjust({ span });
}

onDrag(plot, () => {
  const { span, scroll } = picture;
  return {
    move(_event, dx, dy) {
      scroller.scrollTop = scroll - dy;
      adjust({ span: panned(span, -dx / plot.clientWidth) });
    },
    end(event, moved) {
      const spot = moved ? null : spotAt(spots, event.offsetX, event.offsetY);
      if (spot) go({ at: spot.seq, tab: "why", span });
    },
  };
});
plot.addEventListener("dblclick", (event) =>
  adjust({ span: zoomed(picture.span, 1 / 8, fractionAcross(plot, event)) }),
);
plot.addEventListener("wheel", wheel, { passive: false });
plot.addEventListener("pointermove", hover);
plot.addEventListener("pointerleave", () => (tip.hidden = true));
scroller.addEventListener("scroll", redraw);
onRestyle(plot, redraw);
