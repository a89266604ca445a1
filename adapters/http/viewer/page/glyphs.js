// The marks. Each has a shape of its own, so that colour is never needed to tell them apart.

/**
 * Outlines around the origin, least important first: later ones are drawn over earlier ones. `track` is the height in
 * a lane: what comes in is above decisions, and what goes out below.
 * @type {Record<Mark, {label: string, track: number, path: string}>}
 */
export const GLYPHS = {
  other: { label: "Status, timer", track: -1, path: "M-1-4h2v8h-2z" },
  look: {
    label: "Decision, no write",
    track: 0,
    path: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0M-2.4 0a2.4 2.4 0 1 1 4.8 0a2.4 2.4 0 1 1-4.8 0",
  },
  message: { label: "Message", track: 1, path: "M-4-4.5L5 0L-4 4.5L-2 0z" },
  write: { label: "Write", track: 1, path: "M-4.2-4.2h8.4v8.4h-8.4z" },
  decision: { label: "Decision", track: 0, path: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0" },
  deletion: { label: "Deletion", track: -1, path: "M-5.8-4.6H5.8L0 5.6z" },
  edit: { label: "Edit", track: -1, path: "M0-6.4L6.4 0L0 6.4L-6.4 0z" },
  failure: {
    label: "Failure",
    track: 1,
    path: "M-3.5-5.7L0-2.2L3.5-5.7L5.7-3.5L2.2 0L5.7 3.5L3.5 5.7L0 2.2L-3.5 5.7L-5.7 3.5L-2.2 0L-5.7-3.5z",
  },
};

export const MARKS = /** @type {Mark[]} */ (Object.keys(GLYPHS));

const SVG = "http://www.w3.org/2000/svg";

/** @param {Mark} mark */
export function glyph(mark) {
  const image = document.createElementNS(SVG, "svg");
  const attributes = { viewBox: "-7 -7 14 14", class: `glyph ${mark}`, role: "img", "aria-label": GLYPHS[mark].label };
  for (const [name, value] of Object.entries(attributes)) image.setAttribute(name, value);
  image.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", GLYPHS[mark].path);
  return image;
}

/** @param {Step} step @returns {Mark} */
export function markOf(step) {
  if (step.failed) return "failure";
  if (step.kind === "change") return step.mark ?? "edit";
  return step.kind === "message" || step.kind === "decision" || step.kind === "write" ? step.kind : "other";
}
