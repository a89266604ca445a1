// Keeps work from piling up behind a pointer that moves faster than the server or the screen.

/**
 * A function that starts `task`. Calls that come while it runs make it run once more afterwards.
 * @param {() => Promise<void>} task
 * @param {(error: unknown) => void} onError
 */
export function oneAtATime(task, onError) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await task().catch(onError);
    }
    running = false;
  };
}

/**
 * A function that has `draw` run before the next frame, once however often it is called.
 * @param {() => void} draw
 */
export function oncePerFrame(draw) {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      draw();
    });
  };
}
