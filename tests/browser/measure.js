// Measures the viewer on a source: its answers, and its frames while panning and zooming.
// Usage: node measure.js RECKON SOURCE [OBJECT]...

import { openTab, settled, startBrowser, startViewer } from "./rig.js";

const [reckon, source, ...objects] = process.argv.slice(2);
const FRAMES = 120;

function summary(times) {
  const sorted = [...times].sort((a, b) => a - b);
  const at = (share) => Number(sorted[Math.floor((sorted.length - 1) * share)].toFixed(1));
  return { count: times.length, "median ms": at(0.5), "95% ms": at(0.95), "most ms": at(1) };
}

/** Runs in the page: turns the wheel at every frame, first to zoom in and then to pan. */
async function moveAround(frames) {
  const plot = document.querySelector("#plot");
  const { x, width } = plot.getBoundingClientRect();
  const [intervals, scripts] = [[], []];
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < frames; ++frame) {
    let began = 0;
    requestAnimationFrame(() => (began = performance.now()));
    const turn = frame < frames / 4 ? { deltaY: -10 } : { deltaX: frame < (frames * 5) / 8 ? 12 : -12 };
    plot.dispatchEvent(new WheelEvent("wheel", { ...turn, clientX: x + width / 2 }));
    const now = await new Promise(requestAnimationFrame);
    scripts.push(performance.now() - began);
    intervals.push(now - last);
    last = now;
  }
  return { intervals, scripts };
}

const [viewer, browser] = await Promise.all([startViewer(reckon, source), startBrowser()]);
const { page } = await openTab(browser);
const times = {};
const note = (name, ...values) => (times[name] ??= []).push(...values);
page.on("requestfinished", (request) => {
  const { pathname } = new URL(request.url());
  const { requestStart, responseStart } = request.timing();
  if (pathname.startsWith("/api/")) note(pathname, responseStart - requestStart);
});

for (const object of ["", ...objects]) {
  await page.goto(`${viewer.url}?object=${encodeURIComponent(object)}`);
  await settled(page);
  await page.keyboard.press("0");
  await settled(page);
  const { intervals, scripts } = await page.evaluate(moveAround, FRAMES);
  note("between frames", ...intervals);
  note("drawing a frame", ...scripts);
  for (const key of "kkktkkk") await page.keyboard.press(key, { delay: 100 });
  await page.getByRole("combobox").pressSequentially(object.split("/").at(-1).slice(0, 6), { delay: 100 });
}
console.table(Object.fromEntries(Object.entries(times).map(([name, values]) => [name, summary(values)])));
await browser.close();
await viewer.stop();
