// All that the page shows follows from its URL, so a link can be shared, and Back and Forward work.

import { element } from "./dom.js";

/**
 * @typedef {object} Place
 * @property {string} object Whose lanes are shown; "" for the overview.
 * @property {number | null} at The chosen record.
 * @property {"why" | "state"} tab
 * @property {Span | null} span The visible time; null to fit what is being explained.
 * @property {string} q The text in the search box.
 */

/** @type {Place} */
export const START = { object: "", at: null, tab: "why", span: null, q: "" };

// Browsers refuse a page that rewrites its URL at every frame.
const REWRITE_DELAY_MS = 400;

/** @type {((before: Place) => void)[]} */
const listeners = [];
let current = parse(location.search);
let rewrite = 0;

/** @param {string} search @returns {Place} */
function parse(search) {
  const values = new URLSearchParams(search);
  const [at, from, to] = ["at", "from", "to"].map((name) => {
    const value = Number(values.get(name));
    return Number.isSafeInteger(value) && value > 0 ? value : null;
  });
  return {
    object: values.get("object") ?? "",
    at,
    tab: values.get("tab") === "state" ? "state" : "why",
    span: from && to && from < to ? { from, to } : null,
    q: values.get("q") ?? "",
  };
}

/** @param {Place} target */
function urlOf({ object, at, tab, span, q }) {
  const values = { object, at, tab: tab === START.tab ? "" : tab, from: span?.from, to: span?.to, q };
  const pairs = Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return pairs.length ? `?${String(new URLSearchParams(pairs)).replaceAll("%2F", "/")}` : location.pathname;
}

/** @param {Place} next */
function arrive(next) {
  const before = current;
  current = next;
  for (const listener of listeners) listener(before);
}

export const place = () => current;

/** @param {(before: Place) => void} listener */
export function onMove(listener) {
  listeners.push(listener);
}

/** Brings the address bar up to date, and returns what it says. */
export function address() {
  clearTimeout(rewrite);
  history.replaceState(null, "", urlOf(current));
  return location.href;
}

/**
 * A step that Back undoes.
 * @param {Partial<Place>} changes
 */
export function go(changes) {
  const next = { ...current, ...changes };
  address();
  if (urlOf(next) !== urlOf(current)) history.pushState(null, "", urlOf(next));
  arrive(next);
}

/**
 * A small move, such as a pan, that does not deserve an entry in the history.
 * @param {Partial<Place>} changes
 */
export function adjust(changes) {
  clearTimeout(rewrite);
  rewrite = setTimeout(address, REWRITE_DELAY_MS);
  arrive({ ...current, ...changes });
}

/**
 * A real link, which can be opened in another tab, and which a plain click follows without loading the page again.
 * @param {Partial<Place>} target What is left out is as at the start.
 * @param {string} className
 * @param {...import("./dom.js").Child} children
 */
export function link(target, className, ...children) {
  const anchor = element("a", { href: urlOf({ ...START, ...target }), class: className }, ...children);
  anchor.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ ...START, ...target });
  });
  return anchor;
}

addEventListener("popstate", () => {
  clearTimeout(rewrite);
  arrive(parse(location.search));
});
