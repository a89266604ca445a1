// Arithmetic on stretches of time.

import { clock, day } from "./format.js";

const SECOND = 1e6;
const SHORTEST = 2000;
const LONGEST = 3650 * 86400 * SECOND;
const LATEST = Number.MAX_SAFE_INTEGER - 4 * LONGEST;
const TICK_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30]
  .concat([1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * 60))
  .concat([1, 2, 7, 30, 90, 365, 3650].map((days) => days * 86400))
  .map((seconds) => Math.round(seconds * SECOND));

/** @param {Span} span */
export const lengthOf = (span) => span.to - span.from;

/** @param {Span} span @param {number} time */
export const fractionOf = (span, time) => (time - span.from) / lengthOf(span);

/** @param {Span} span @param {number} fraction */
export const timeAt = (span, fraction) => Math.round(span.from + lengthOf(span) * fraction);

/** @param {Span} span @param {number} time */
export const holds = (span, time) => time >= span.from && time <= span.to;

/**
 * The span of a length that has `time` at `fraction`.
 * @param {number} time
 * @param {number} length
 * @returns {Span}
 */
export function around(time, length, fraction = 0.5) {
  const allowed = Math.round(Math.min(Math.max(length, SHORTEST), LONGEST));
  const from = Math.min(Math.max(1, Math.round(time - allowed * fraction)), LATEST);
  return { from, to: from + allowed };
}

/**
 * @param {Span} span
 * @param {number} factor Above 1 shows more.
 * @param {number} fraction What stays in place.
 */
export const zoomed = (span, factor, fraction = 0.5) =>
  around(timeAt(span, fraction), lengthOf(span) * factor, fraction);

/** @param {Span} span @param {number} fraction */
export const panned = (span, fraction) => around(timeAt(span, 0.5 + fraction), lengthOf(span));

/**
 * Shows all the times, with a margin.
 * @param {number[]} times
 */
export function fitting(times) {
  const [from, to] = [Math.min(...times), Math.max(...times)];
  return around(from / 2 + to / 2, Math.max((to - from) * 1.25, to === from ? 10 * SECOND : SECOND / 20));
}

/**
 * At most `most` round times.
 * @param {Span} span
 * @param {number} most
 */
export function ticksOf(span, most) {
  const step = TICK_STEPS.find((one) => lengthOf(span) / one <= most) ?? LONGEST;
  const digits = step < SECOND ? 12 : step < 60 * SECOND ? 8 : 5;
  const ticks = [];
  for (let time = Math.ceil(span.from / step) * step; time <= span.to; time += step) {
    ticks.push({ time, label: time % (86400 * SECOND) === 0 ? day(time) : clock(time).slice(0, digits) });
  }
  return ticks;
}
