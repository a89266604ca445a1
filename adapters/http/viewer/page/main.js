// Loads what the URL names, hands it to the parts of the page, and connects the buttons and their keys.

import * as api from "./api.js";
import { byId, element, fill, onKeys, printable } from "./dom.js";
import { counted, described, micros, partsOf } from "./format.js";
import { GLYPHS, MARKS, glyph } from "./glyphs.js";
import { showPanel, switchTab } from "./inspector.js";
import { showMinimap } from "./minimap.js";
import { announce, clearError, showCaveats, showError } from "./notices.js";
import { address, adjust, go, link, onMove, place } from "./place.js";
import { forgetRecords, showRecords, step } from "./records.js";
import { showPosition } from "./scrubber.js";
import { focusSearch } from "./search.js";
import { around, fitting, fractionOf, holds, lengthOf, timeAt, zoomed } from "./span.js";
import { noStatePanel, statePanel } from "./state_panel.js";
import { oneAtATime } from "./tasks.js";
import { showLanes, showSpan, showStory, visibleSpan } from "./timeline.js";
import { objectPanel, recordPanel, startPanel } from "./why_panel.js";

/**
 * What is being explained.
 * @typedef {object} Subject
 * @property {Row | null} chosen
 * @property {number | null} event The record that an object's explanation is about.
 * @property {Step[]} story
 * @property {() => import("./dom.js").Child[]} panel
 */

/** @type {Source | null} */
let source = null;
let isStale = true;
/** @type {{scene: Overview | Family, subject: Subject} | null} */
let shown = null;

/** @param {Overview | Family} scene @param {number | null} at @returns {Promise<Subject>} */
async function loadSubject(scene, at) {
  if (at !== null) {
    const detail = await api.record(at);
    const causes = detail.explanation.chain.filter(
      ({ seq }) => !detail.effects.some((one) => one.seq === seq && seq > at),
    );
    return { chosen: detail.row, event: null, story: [...causes, ...detail.effects], panel: () => recordPanel(detail) };
  }
  if (!("owner" in scene)) return { chosen: null, event: null, story: [], panel: () => startPanel(scene) };
  const why = await api.why(scene.object);
  return { chosen: null, event: why.event ?? null, story: why.chain, panel: () => objectPanel(why) };
}

/** The time of what is being explained, or else of all that the lanes have. */
function storySpan() {
  if (!shown) return visibleSpan();
  const { scene, subject } = shown;
  const times = [...subject.story.map(({ time }) => micros(time)), ...(subject.chosen ? [subject.chosen.time] : [])];
  return fitting(times.length > 0 ? times : [scene.from, scene.to]);
}

function showTime() {
  const wanted = place().span;
  const span = wanted ? around(timeAt(wanted, 0.5), lengthOf(wanted)) : storySpan();
  showSpan(span);
  if (source) showMinimap(source, span);
}

/** @param {Source} fresh */
function showSource(fresh) {
  const gained = source && fresh.last - source.last;
  if (gained !== null) announce(gained > 0 ? counted(gained, "new record") : "Nothing new");
  fill(byId("source"), element("b", { title: fresh.name }, fresh.name), " ", counted(fresh.records, "record"));
  byId("refresh").hidden = fresh.capture;
  byId("empty").hidden = fresh.records > 0;
  showCaveats(fresh);
}

/** @param {Overview | Family} scene */
function showScene(scene) {
  const title = "owner" in scene ? described(scene.object) : "Recent activity";
  const { kind, name, namespace } = partsOf("owner" in scene ? scene.object : "");
  const about = [kind, namespace, scene.truncated && "only the most recent lanes"].filter(Boolean).join(" · ");
  document.title = printable(`${title} · reckon`);
  fill(byId("title"), name || title, " ", element("small", {}, about));
  showLanes(scene.lanes);
  forgetRecords();
}

async function load() {
  if (isStale || !source) {
    const fresh = await api.refresh();
    showSource(fresh);
    [source, isStale] = [fresh, false];
  }
  if (source.records === 0) return clearError();
  const { object, at, tab } = place();
  const scene = await (object ? api.family(object) : api.overview());
  clearError();
  // A link may name a record that retention has dropped since. Its lanes are still of use.
  const subject = await loadSubject(scene, at).catch((error) => {
    showError(error);
    return loadSubject(scene, null);
  });
  const about = object || subject.chosen?.object;
  const snapshot = tab === "state" && about ? await api.state(about, at) : null;

  byId("main").hidden = false;
  if (scene !== shown?.scene) showScene(scene);
  shown = { scene, subject };
  showTime();
  showStory(subject.story, subject.chosen);
  showPosition(source, subject.chosen);
  showPanel(tab, tab === "why" ? subject.panel() : snapshot ? statePanel(snapshot) : noStatePanel());
  await showRecords(object, at, subject.story, subject.event);
}

const update = oneAtATime(load, showError);

/**
 * Keeps the chosen record in place, if it is in view.
 * @param {number} factor
 */
function zoom(factor) {
  const span = visibleSpan();
  const time = shown?.subject.chosen?.time ?? 0;
  adjust({ span: zoomed(span, factor, holds(span, time) ? fractionOf(span, time) : 0.5) });
}

async function copyLink() {
  const url = address();
  try {
    await navigator.clipboard.writeText(url);
    announce("Link copied");
  } catch {
    announce("Copy the link from the address bar");
  }
}

function refresh() {
  isStale = true;
  update();
}

/** @type {[id: string, key: string, action: () => void][]} */
const BUTTONS = [
  ["zoom-in", "+", () => zoom(1 / 2)],
  ["zoom-out", "-", () => zoom(2)],
  ["fit-story", "f", () => go({ span: null })],
  ["fit-all", "0", () => shown && go({ span: fitting([shown.scene.from, shown.scene.to]) })],
  ["refresh", "r", refresh],
  ["copy", "c", copyLink],
  ["show-keys", "?", () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal()],
];

for (const [id, , action] of BUTTONS) byId(id).addEventListener("click", action);
onKeys(
  document,
  {
    ...Object.fromEntries(BUTTONS.map(([, key, action]) => [key, action])),
    "=": () => zoom(1 / 2),
    "/": focusSearch,
    j: () => step(1),
    k: () => step(-1),
    t: switchTab,
  },
  (event) => !(event.target instanceof HTMLInputElement) && !byId("keys").hasAttribute("open"),
);
byId("close-keys").addEventListener("click", () => /** @type {HTMLDialogElement} */ (byId("keys")).close());
fill(byId("home"), link({}, "", element("img", { src: "icon.svg", alt: "" }), "reckon"));
fill(
  byId("legend"),
  [...MARKS].reverse().map((mark) => element("li", {}, glyph(mark), GLYPHS[mark].label)),
);

onMove((before) => {
  const now = place();
  const isElsewhere = now.object !== before.object || now.at !== before.at || now.tab !== before.tab;
  if (isElsewhere) update();
  if (!isElsewhere || now.span) showTime();
});
update();
