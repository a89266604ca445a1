// Fetches the marks of the visible lanes, with a margin, so that most frames of a pan need no request.

import * as api from "./api.js";
import { lengthOf, zoomed } from "./span.js";
import { oneAtATime } from "./tasks.js";

const LANES_IN_A_REQUEST = 12;
const NARROWEST_CROWD = 7; // In pixels. The widest is twice that.
const MOST_CROWDS_ACROSS = 500;

export class Crowds {
  /** @type {Map<string, {span: Span, step: number, crowds: Crowd[], partial: boolean}>} */
  #known = new Map();
  /** @type {{objects: string[], span: Span, step: number}} */
  #wanted = { objects: [], span: { from: 0, to: 1 }, step: 1 };
  #fetchMore;

  /** @param {() => void} onArrival @param {(error: unknown) => void} onError */
  constructor(onArrival, onError) {
    this.#fetchMore = oneAtATime(async () => {
      if (await this.#fetchSome()) onArrival();
    }, onError);
  }

  /**
   * What is known so far, which may be of another zoom.
   * @param {string} object
   */
  of = (object) => this.#known.get(object)?.crowds ?? [];

  forget() {
    this.#known = new Map();
  }

  /**
   * Returns whether all that is wanted is here.
   * @param {string[]} objects
   * @param {Span} span
   * @param {number} width
   */
  want(objects, span, width) {
    const across = Math.min(Math.max(width / NARROWEST_CROWD, 1), MOST_CROWDS_ACROSS);
    // A power of two, so that crowds keep their members while the view moves.
    this.#wanted = { objects, span, step: 2 ** Math.ceil(Math.log2(Math.max(1, lengthOf(span) / across))) };
    const isComplete = this.#lacking().length === 0;
    if (!isComplete) this.#fetchMore();
    return isComplete;
  }

  #lacking() {
    const { objects, span, step } = this.#wanted;
    return objects.filter((object) => {
      const known = this.#known.get(object);
      return !known || known.partial || known.step !== step || known.span.from > span.from || known.span.to < span.to;
    });
  }

  async #fetchSome() {
    const known = this.#known;
    const lacking = this.#lacking().sort((a, b) => Number(known.has(a)) - Number(known.has(b)));
    const objects = lacking.slice(0, LANES_IN_A_REQUEST);
    if (objects.length === 0) return false;
    const { span: visible, step } = this.#wanted;
    const wider = zoomed(visible, 2);
    const span = { from: Math.min(wider.from, visible.from), to: Math.max(wider.to, visible.to) };
    const { lanes, partial } = await api.marks(objects, span, step);
    for (const object of objects) known.set(object, { span, step, crowds: lanes[object] ?? [], partial });
    return true;
  }
}
