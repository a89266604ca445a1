// Follows a mouse, pen or finger from press to release.

const SLACK = 4; // How many pixels a click may move.

/**
 * @typedef {object} Drag
 * @property {(event: PointerEvent, dx: number, dy: number) => void} move With the distance from the press.
 * @property {(event: PointerEvent, moved: boolean) => void} [end]
 */

/** @param {HTMLElement} target @param {(event: PointerEvent) => Drag} begin */
export function onDrag(target, begin) {
  target.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || !press.isPrimary) return;
    const drag = begin(press);
    const listening = new AbortController();
    const options = { signal: listening.signal };
    let moved = false;
    /** @param {PointerEvent} event */
    const move = (event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      moved ||= Math.hypot(dx, dy) > SLACK;
      if (moved) drag.move(event, dx, dy);
    };
    /** @param {PointerEvent} event */
    const end = (event) => {
      listening.abort();
      drag.end?.(event, moved || event.type === "pointercancel");
    };
    target.setPointerCapture(press.pointerId);
    target.addEventListener("pointermove", move, options);
    target.addEventListener("pointerup", end, options);
    target.addEventListener("pointercancel", end, options);
  });
}

/**
 * How far across an element the pointer is, from 0 to 1.
 * @param {HTMLElement} target
 * @param {MouseEvent} event
 */
export function fractionAcross(target, event) {
  const box = target.getBoundingClientRect();
  return Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
}
