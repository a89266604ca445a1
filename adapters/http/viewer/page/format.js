// Times, counts and the names of objects, as text. Times are in UTC, as reckon's commands print them.

/** @param {number} time */
const iso = (time) => new Date(Math.floor(time / 1000)).toISOString();

/**
 * "2026-03-01"
 * @param {number} time
 */
export const day = (time) => iso(time).slice(0, 10);

/**
 * "14:02:11.503"
 * @param {number} time
 */
export const clock = (time) => iso(time).slice(11, 23);

/** @param {string} rfc3339 With six digits after the point, as the server writes it. */
export const micros = (rfc3339) => Date.parse(`${rfc3339.slice(0, 19)}Z`) * 1000 + Number(rfc3339.slice(20, 26));

/** @type {[string, number][]} */
const UNITS = [
  ["d", 864e8],
  ["h", 36e8],
  ["min", 6e7],
  ["s", 1e6],
  ["ms", 1e3],
];

/**
 * "1.5 s"
 * @param {number} length
 */
export function duration(length) {
  const [name, size] = UNITS.find(([, unit]) => length >= unit) ?? UNITS[UNITS.length - 1];
  return `${Number((length / size).toFixed(length < 10 * size ? 1 : 0))} ${name}`;
}

/**
 * "1,204 records"
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} key "Kind/namespace/name" or "Kind/name". */
export function partsOf(key) {
  const [kind, ...rest] = key.split("/");
  return { kind, namespace: rest.length > 1 ? rest[0] : "", name: rest.slice(rest.length > 1 ? 1 : 0).join("/") };
}

/**
 * "Workspace team/ada"
 * @param {string} key
 */
export const described = (key) => key.replace("/", " ");
