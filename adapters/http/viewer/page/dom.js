// Builds elements. All text goes in as text nodes, so nothing that the cluster wrote can become markup.

/** @typedef {Node | string | null | undefined | false} Child */

// These would be invisible, or would reorder the text around them.
const UNPRINTABLE = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** @param {string} text */
export function printable(text) {
  return text.replace(UNPRINTABLE, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  const present = children.flat().flatMap((child) => (child ? [child] : []));
  parent.replaceChildren(...present.map((child) => (typeof child === "string" ? printable(child) : child)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Child | Child[])} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, printable(value));
  fill(made, ...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Runs the action for a key, unless the key is part of one of the browser's own shortcuts.
 * @param {EventTarget} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 * @param {(event: KeyboardEvent) => boolean} applies
 */
export function onKeys(target, actions, applies = () => true) {
  target.addEventListener("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(actions, event.key) || !applies(event)) return;
    event.preventDefault();
    actions[event.key](event);
  });
}

/**
 * Scrolls `box`, and not the page around it, until `item` shows.
 * @param {Element} box
 * @param {Element} item
 */
export function reveal(box, item) {
  const outer = box.getBoundingClientRect();
  const inner = item.getBoundingClientRect();
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  box.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
}
