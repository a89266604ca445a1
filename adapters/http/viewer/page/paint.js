// Draws the visible part of the timeline, and finds what is under the pointer.

import { colour } from "./canvas.js";
import { clock, micros } from "./format.js";
import { GLYPHS, MARKS, markOf } from "./glyphs.js";
import { fractionOf, holds, ticksOf } from "./span.js";

/** @typedef {import("./canvas.js").Surface} Surface */
/** @typedef {{x: number, y: number, seq: number, time: number, mark: Mark, count: number}} Spot */
/**
 * @typedef {object} Picture
 * @property {Span} span
 * @property {Lane[]} lanes
 * @property {number} scroll How many pixels of lanes are above the canvas.
 * @property {(object: string) => Crowd[]} crowdsOf
 * @property {Step[]} story The steps to join with arrows.
 * @property {Row | null} chosen
 * @property {number | null} playhead
 */

export const LANE_HEIGHT = 44; // As in timeline.css.
const TRACK_HEIGHT = 11;
const TICK_WIDTH = 110;
const REACH = 10; // Of the pointer.
const FONT = "11px ui-monospace, SFMono-Regular, Menlo, Consolas, monospace";
const WORKLOAD = /^(StatefulSet|Deployment|Job)\//;
const ROUTINE = new Set(["other", "look", "message"]);
const OUTLINES = Object.fromEntries(MARKS.map((mark) => [mark, new Path2D(GLYPHS[mark].path)]));

/**
 * The indexes of the first visible lane and of the one after the last.
 * @param {Picture} picture
 * @param {number} height
 */
export function visibleLanes({ lanes, scroll }, height) {
  return [Math.floor(scroll / LANE_HEIGHT), Math.min(lanes.length, Math.ceil((scroll + height) / LANE_HEIGHT))];
}

/** @param {Picture} picture @param {number} width @param {number} lane @param {Crowd} crowd @returns {Spot} */
function spotOf({ span, scroll }, width, lane, [time, seq, mark, count]) {
  const y = (lane + 0.5) * LANE_HEIGHT + GLYPHS[mark].track * TRACK_HEIGHT - scroll;
  return { x: fractionOf(span, time) * width, y, seq, time, mark, count };
}

/** @param {Picture} picture @param {number} width @param {string | undefined} object @param {Crowd} crowd */
function spotIn(picture, width, object, crowd) {
  const lane = picture.lanes.findIndex((one) => one.object === object);
  return lane < 0 ? null : spotOf(picture, width, lane, crowd);
}

/** @param {CanvasRenderingContext2D} pen @param {Spot} spot */
function drawSpot(pen, { x, y, mark, count }) {
  pen.translate(x, y);
  pen.fillStyle = colour(mark);
  if (count > 1 && !ROUTINE.has(mark)) pen.fillRect(0, -1, 9, 2); // A tail says that more records follow.
  pen.fill(OUTLINES[mark]);
  pen.translate(-x, -y);
}

/** @param {CanvasRenderingContext2D} pen @param {Spot} spot @param {number} radius @param {number} weight */
function drawRing(pen, spot, radius, weight) {
  pen.beginPath();
  pen.arc(spot.x, spot.y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour("surface");
  pen.fill();
  pen.lineWidth = weight;
  pen.strokeStyle = colour("accent");
  pen.stroke();
  drawSpot(pen, { ...spot, count: 1 });
}

/**
 * A story is in the order of time. But a decision's writes all come from it, and only some of them lead further.
 * @param {Step} step
 * @param {Step[]} earlier
 */
function predecessorOf(step, earlier) {
  const decision = earlier.filter(({ kind }) => kind === "decision").at(-1);
  if (step.kind === "write" || step.kind === "probe") return decision ?? earlier.at(-1);
  if (earlier.at(-1)?.kind !== "write") return earlier.at(-1);
  const writes = earlier.slice(decision ? earlier.indexOf(decision) + 1 : 0);
  const toWorkload = writes.find(({ object }) => WORKLOAD.test(object ?? ""));
  return writes.find(({ object }) => object === step.object) ?? toWorkload ?? earlier.at(-1);
}

/**
 * Joins each step to the one that led to it.
 * @param {Surface} surface
 * @param {Picture} picture
 */
function drawStory({ pen, width }, picture) {
  /** @type {Map<Step, Spot>} */
  const placed = new Map();
  pen.beginPath();
  for (const step of picture.story) {
    const spot = spotIn(picture, width, step.object, [micros(step.time), step.seq, markOf(step), 1]);
    if (!spot) continue;
    const from = placed.get(predecessorOf(step, [...placed.keys()]) ?? step);
    if (from) {
      const middle = (from.x + spot.x) / 2;
      pen.moveTo(from.x, from.y);
      pen.bezierCurveTo(middle, from.y, middle, spot.y, spot.x, spot.y);
    }
    placed.set(step, spot);
  }
  const spots = [...placed.values()];
  pen.lineWidth = 1.5;
  pen.strokeStyle = colour("thread");
  pen.stroke();
  for (const spot of spots) drawRing(pen, spot, 8.5, 1);
  return spots;
}

/** @param {Surface} surface @param {Picture} picture */
function drawGrid({ pen, width, height }, picture) {
  const [first, end] = visibleLanes(picture, height);
  for (let lane = first; lane < end; ++lane) {
    const top = lane * LANE_HEIGHT - picture.scroll;
    pen.fillStyle = colour("tint");
    if (picture.lanes[lane].role === "self") pen.fillRect(0, top, width, LANE_HEIGHT);
    pen.fillStyle = colour("grid");
    pen.fillRect(0, top + LANE_HEIGHT - 1, width, 1);
  }
  pen.fillStyle = colour("grid");
  for (const { time } of ticksOf(picture.span, width / TICK_WIDTH)) {
    pen.fillRect(Math.round(fractionOf(picture.span, time) * width), 0, 1, height);
  }
}

/**
 * Returns the spots that it drew, the uppermost last.
 * @param {Surface} surface
 * @param {Picture} picture
 */
export function drawLanes(surface, picture) {
  const { pen, width, height } = surface;
  const { span, lanes, chosen, playhead } = picture;
  drawGrid(surface, picture);
  pen.fillStyle = colour("accent");
  if (playhead !== null) pen.fillRect(Math.round(fractionOf(span, playhead) * width), 0, 1, height);

  const [first, end] = visibleLanes(picture, height);
  const spots = lanes.slice(first, end).flatMap(({ object }, index) => {
    const crowds = picture.crowdsOf(object).filter(([time]) => holds(span, time));
    return crowds.map((crowd) => spotOf(picture, width, first + index, crowd));
  });
  spots.sort((a, b) => MARKS.indexOf(a.mark) - MARKS.indexOf(b.mark));
  for (const spot of spots) {
    pen.globalAlpha = ROUTINE.has(spot.mark) ? 0.6 : 1;
    drawSpot(pen, spot);
  }
  pen.globalAlpha = 1;
  spots.push(...drawStory(surface, picture));
  const spot = chosen && spotIn(picture, width, chosen.object, [chosen.time, chosen.seq, chosen.mark, 1]);
  if (spot) drawRing(pen, spot, 10, 2.5);
  return spots;
}

/** @param {Surface} surface @param {Picture} picture */
export function drawAxis({ pen, width, height }, { span, playhead }) {
  const head = playhead !== null && holds(span, playhead) ? fractionOf(span, playhead) * width : -Infinity;
  const flag = Math.min(Math.max(head, 48), width - 48);
  Object.assign(pen, { font: FONT, textAlign: "center", textBaseline: "middle", fillStyle: colour("muted") });
  for (const { time, label } of ticksOf(span, width / TICK_WIDTH)) {
    const x = Math.round(fractionOf(span, time) * width);
    const half = pen.measureText(label).width / 2;
    const isCovered = head >= 0 && Math.abs(x - flag) < 52 + half;
    pen.fillRect(x, height - 4, 1, 4);
    if (!isCovered && x > half && x < width - half) pen.fillText(label, x, height / 2);
  }
  if (playhead === null || head < 0) return;
  pen.fillStyle = colour("accent");
  pen.fillRect(Math.round(head), height / 2, 1, height / 2);
  pen.fillRect(flag - 48, height / 2 - 10, 96, 19);
  pen.fillStyle = colour("surface");
  pen.fillText(clock(playhead), flag, height / 2);
}

/** @param {Spot[]} spots @param {number} x @param {number} y */
export function spotAt(spots, x, y) {
  let nearest = null;
  let least = REACH;
  for (const spot of spots) {
    const distance = Math.hypot(spot.x - x, spot.y - y);
    if (distance <= least + 1) [nearest, least] = [spot, Math.min(distance, least)];
  }
  return nearest;
}
