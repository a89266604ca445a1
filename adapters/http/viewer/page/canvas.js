// A canvas that is sharp on any screen, in the colours of the style sheet.

/** @type {Map<string, string>} */
const colours = new Map();
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.addEventListener("change", () => colours.clear());

/** @param {string} name Of a custom property, without its dashes. */
export function colour(name) {
  const value = colours.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  colours.set(name, value);
  return value;
}

/** @typedef {{pen: CanvasRenderingContext2D, width: number, height: number}} Surface In CSS pixels. */

/**
 * Clears a canvas.
 * @param {HTMLElement} canvas
 * @returns {Surface}
 */
export function blank(canvas) {
  const pen = canvas instanceof HTMLCanvasElement && canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw the timeline");
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (pen.canvas.width !== across || pen.canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}

/**
 * Calls `redraw` when the canvas's size or the colour scheme changes.
 * @param {Element} canvas
 * @param {() => void} redraw
 */
export function onRestyle(canvas, redraw) {
  new ResizeObserver(redraw).observe(canvas);
  dark.addEventListener("change", redraw);
}
