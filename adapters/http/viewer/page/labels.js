// The lanes' names. They are one stop for Tab, and the arrows move among them.

import { byId, element, fill, onKeys, reveal } from "./dom.js";
import { described, partsOf } from "./format.js";
import { link } from "./place.js";

/** @type {Record<Role, string>} */
const ROLES = { source: "source", self: "", child: "", user: "user", recent: "" };

const list = byId("labels");
/** @type {HTMLAnchorElement[]} */
let anchors = [];

/** @param {Lane} lane */
function anchorOf({ object, role }) {
  const { kind, namespace, name } = partsOf(object);
  const about = [kind, role === "recent" || role === "user" ? namespace : "", ROLES[role]].filter(Boolean).join(" · ");
  return link({ object }, "", element("b", {}, name), " ", element("small", {}, about));
}

/** @param {number} index @param {boolean} takesFocus */
function makeStop(index, takesFocus) {
  if (!anchors[index]) return;
  anchors.forEach((anchor, other) => (anchor.tabIndex = other === index ? 0 : -1));
  if (takesFocus) anchors[index].focus();
}

/** @param {Lane[]} lanes */
export function showLabels(lanes) {
  const hadFocus = list.contains(document.activeElement);
  anchors = lanes.map(anchorOf);
  fill(
    list,
    lanes.map(({ object, role }, index) => element("li", { class: role, title: described(object) }, anchors[index])),
  );
  makeStop(
    Math.max(
      0,
      lanes.findIndex(({ role }) => role === "self"),
    ),
    hadFocus,
  );
}

/** @param {number} index */
export function revealLabel(index) {
  if (anchors[index]) reveal(byId("lanes"), anchors[index]);
}

const focused = () => anchors.findIndex((anchor) => anchor === document.activeElement);
onKeys(list, {
  ArrowUp: () => makeStop(focused() - 1, true),
  ArrowDown: () => makeStop(focused() + 1, true),
  Home: () => makeStop(0, true),
  End: () => makeStop(anchors.length - 1, true),
});
