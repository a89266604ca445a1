// Measures the viewer on a source: its frames while panning and zooming, and then its answers, one at a time.
// Usage: node measure.js RECKON SOURCE [OBJECT]...

import { readFileSync, readdirSync } from "node:fs";
import { openTab, settled, startBrowser, startViewer } from "./rig.js";

const [reckon, source, ...objects] = process.argv.slice(2);
const FRAMES = 60;
const figures = {};
const note = (name, ...values) => (figures[name] ??= []).push(...values);

function summary(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const at = (share) => Number(sorted[Math.floor((sorted.length - 1) * share)].toFixed(1));
  return { count: values.length, "median ms": at(0.5), "most ms": at(1) };
}

/** The milliseconds that a process has spent on a core. Unlike the clock's, they do not grow with other load. */
function cpuOf(pid) {
  const ofThread = (thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6;
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread), 0);
}

/** Runs in the page: turns the wheel at every frame, first to zoom in and then to pan. Gives the frames' times. */
async function moveAround(frames) {
  const plot = document.querySelector("#plot");
  const { x, width } = plot.getBoundingClientRect();
  const times = [];
  for (let frame = 0; frame <= frames; ++frame) {
    const turn = frame < frames / 4 ? { deltaY: -20 } : { deltaX: frame < (frames * 5) / 8 ? 24 : -24 };
    plot.dispatchEvent(new WheelEvent("wheel", { ...turn, clientX: x + width / 2 }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}

/** Returns the requests that the page made. */
async function browse() {
  const [viewer, browser] = await Promise.all([startViewer(reckon, source), startBrowser()]);
  const { page } = await openTab(browser);
  const requests = [];
  page.on("request", (request) => requests.push(request.url().slice(viewer.url.length)));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value * 1000;

  for (const object of ["", ...objects]) {
    await page.goto(`${viewer.url}?object=${encodeURIComponent(object)}`);
    await settled(page);
    await page.keyboard.press("0");
    await settled(page);
    const before = await busy();
    note("between frames", ...(await page.evaluate(moveAround, FRAMES)));
    note("the page's CPU for a frame", ((await busy()) - before) / FRAMES);
    for (const key of "kktk") await page.keyboard.press(key, { delay: 200 });
    await page.getByRole("combobox").pressSequentially(object.split("/").at(-1).slice(0, 3), { delay: 200 });
  }
  await browser.close();
  await viewer.stop();
  return requests.filter((request) => request.startsWith("api/"));
}

const requests = await browse();
const viewer = await startViewer(reckon, source);
for (const request of requests) {
  const [began, cpu] = [performance.now(), cpuOf(viewer.pid)];
  await (await fetch(viewer.url + request)).text();
  note(request.split("?")[0], performance.now() - began);
  note(`${request.split("?")[0]}, CPU`, cpuOf(viewer.pid) - cpu);
}
await viewer.stop();
console.table(Object.fromEntries(Object.entries(figures).map(([name, values]) => [name, summary(values)])));
