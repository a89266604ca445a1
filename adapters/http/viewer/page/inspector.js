// The tabs beside the timeline, and the panel under them.

import { byId, fill, onKeys } from "./dom.js";
import { go, place } from "./place.js";

const TABS = /** @type {const} */ (["why", "state"]);
const panel = byId("panel");

/** @param {import("./place.js").Place["tab"]} tab @param {import("./dom.js").Child[]} content */
export function showPanel(tab, content) {
  // The state keeps its scroll, so that one field can be watched while the time changes.
  const keepsScroll = tab === "state" && panel.getAttribute("aria-labelledby") === "tab-state";
  const { scrollTop } = panel;
  const hadFocus = panel.contains(document.activeElement);
  for (const name of TABS) {
    byId(`tab-${name}`).setAttribute("aria-selected", String(name === tab));
    byId(`tab-${name}`).tabIndex = name === tab ? 0 : -1;
  }
  panel.setAttribute("aria-labelledby", `tab-${tab}`);
  fill(panel, content);
  panel.scrollTop = keepsScroll ? scrollTop : 0;
  if (hadFocus) panel.focus({ preventScroll: true });
}

export function switchTab() {
  go({ tab: place().tab === "why" ? "state" : "why" });
}

function switchAndFocus() {
  switchTab();
  byId(`tab-${place().tab}`).focus();
}

for (const tab of TABS) {
  byId(`tab-${tab}`).addEventListener("click", () => go({ tab }));
  onKeys(byId(`tab-${tab}`), { ArrowLeft: switchAndFocus, ArrowRight: switchAndFocus });
}
