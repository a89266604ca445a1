// The banners under the header.

import { byId, fill } from "./dom.js";

/**
 * @param {string} id
 * @param {string} text With none, the banner goes.
 */
function show(id, text) {
  if (byId(id).textContent !== text) fill(byId(id), text);
  byId(id).hidden = !text;
}

/** @param {unknown} error */
export function showError(error) {
  const cause = error instanceof Error ? error.message : String(error);
  show("error", cause.charAt(0).toUpperCase() + cause.slice(1));
}

export function clearError() {
  show("error", "");
}

/** @param {Source} source */
export function showCaveats({ cutShort, sensitive }) {
  const caveats = [
    cutShort && `Incomplete capture: ${cutShort.replace(/\.?$/, ".")}`,
    sensitive && "Records that may hold a Secret's values are shown.",
  ];
  show("caveats", caveats.filter(Boolean).join(" "));
}

/**
 * Says that something was done, for a moment.
 * @param {string} text
 */
export function announce(text) {
  const toast = byId("toast");
  fill(toast, text);
  const shown = toast.firstChild;
  setTimeout(() => shown?.remove(), 2500);
}
