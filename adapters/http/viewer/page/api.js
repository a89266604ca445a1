// Asks the server. The source holds still between refreshes, so recent answers are remembered.

const MOST_REMEMBERED = 64;

/** @typedef {Record<string, string | number | string[] | null>} Params Null and "" are left out. */

/** @type {Map<string, Promise<unknown>>} */
const remembered = new Map();

/** @param {string} name @param {Params} parameters */
function urlOf(name, parameters) {
  const pairs = Object.entries(parameters).flatMap(([key, values]) =>
    [values ?? ""].flat().flatMap((value) => (value === "" ? [] : [`${key}=${encodeURIComponent(value)}`])),
  );
  return `api/${name}?${pairs.join("&")}`;
}

/** @param {string} url @returns {Promise<unknown>} */
async function ask(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("the viewer's server does not answer; is reckon ui still running?");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw new Error(error);
}

/** @param {string} name @param {Params} parameters */
function recall(name, parameters) {
  const url = urlOf(name, parameters);
  const answer = remembered.get(url) ?? ask(url);
  remembered.delete(url);
  remembered.set(url, answer);
  if (remembered.size > MOST_REMEMBERED) remembered.delete([...remembered.keys()][0]);
  answer.catch(() => remembered.delete(url));
  return answer;
}

/** Has the server read what its source has gained. */
export async function refresh() {
  const source = /** @type {Source} */ (await ask("api/source?refresh=1"));
  remembered.clear();
  return source;
}

export const overview = () => /** @type {Promise<Overview>} */ (recall("overview", {}));

/** @param {string} q */
export const search = (q) => /** @type {Promise<Found>} */ (recall("search", { q }));

/** @param {string} object */
export const family = (object) => /** @type {Promise<Family>} */ (recall("family", { object }));

/** @param {string} object */
export const why = (object) => /** @type {Promise<Explanation>} */ (recall("why", { object }));

/** @param {number} at */
export const record = (at) => /** @type {Promise<Detail>} */ (recall("record", { at }));

/** @param {string} object @param {number | null} at */
export const state = (object, at) => /** @type {Promise<Snapshot>} */ (recall("state", { object, at }));

/** @param {{object: string, reach: number, at?: number | null, time?: number}} around */
export const rows = (around) => /** @type {Promise<Rows>} */ (ask(urlOf("rows", around)));

/** @param {string[]} object @param {Span} span @param {number} step */
export const marks = (object, { from, to }, step) =>
  /** @type {Promise<Marks>} */ (ask(urlOf("marks", { object, from, to, step })));
