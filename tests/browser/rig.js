// Starts `reckon ui` and headless Chromium, for the tests and the measurement.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const PATIENCE_MS = 90_000;

/** `stop` presses Ctrl-C, and gives the exit status. */
export async function startViewer(reckon, source) {
  const child = spawn(reckon, ["ui", source, "--json"], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  process.on("exit", () => child.kill());
  const stop = async () => {
    child.kill("SIGINT");
    return (await ended)[0];
  };
  for await (const line of createInterface({ input: child.stdout })) {
    return { url: JSON.parse(line).url, pid: child.pid, stop };
  }
  throw new Error(`reckon ui ended with ${await ended}`);
}

export function startBrowser() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
    args: ["--disable-gpu", "--disable-quic"],
    timeout: PATIENCE_MS,
  });
}

/** A tab, and a list of what no page should do: log an error, open a dialog or ask another origin. */
export async function openTab(browser) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    const isOwn = request.isNavigationRequest() || new URL(request.url()).origin === new URL(page.url()).origin;
    if (!isOwn) faults.push(`a request for ${request.url()}`);
  });
  return { page, faults };
}

/** Waits until the timeline has drawn all its marks. */
export async function settled(page) {
  await page.locator("#records li").first().waitFor();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  await page.locator("#lanes[aria-busy=false]").waitFor();
}
