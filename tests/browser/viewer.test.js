// The viewer in a real browser. Usage: node viewer.test.js RECKON WRITE_STORY

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { PATIENCE_MS, openTab, settled, startBrowser, startViewer } from "./rig.js";

const [reckon, writeStory] = process.argv.slice(2);
const ADA = "?object=Workspace/team/ada";
const HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;\\u001b[31m";

describe("the viewer", () => {
  const folder = mkdtempSync(join(tmpdir(), "reckon-viewer-"));
  const journal = join(folder, "story");
  let viewer, browser, page, faults;

  const shows = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
  const parameter = (name) => new URL(page.url()).searchParams.get(name);
  const chosen = () => page.getByRole("slider").getAttribute("aria-valuenow").then(Number);
  const chooses = (seq) => page.locator(`#record-${seq}[aria-selected=true]`).waitFor();
  const ask = (path) => page.evaluate(async (url) => (await fetch(url)).json(), `api/${path}`);

  async function visit(search = "") {
    await page.goto(viewer.url + search);
    await settled(page);
  }

  /** The decision with which ada's StatefulSet followed the edit to its kind. */
  async function restart() {
    const { rows } = await ask(`rows${ADA}&reach=200`);
    return rows.findLast(({ mark, text }) => mark === "decision" && text.includes("patch StatefulSet"));
  }

  /** Shows two seconds around a time, and gives the plot's box. */
  async function visitAround(time) {
    await visit(`${ADA}&from=${time - 1e6}&to=${time + 1e6}`);
    return page.locator("#plot").boundingBox();
  }

  async function withViewerOf(source, work) {
    const other = await startViewer(reckon, source);
    try {
      await page.goto(other.url);
      await work(other);
    } finally {
      await other.stop();
    }
  }

  before(async () => {
    execFileSync(writeStory, [journal]);
    [viewer, browser] = await Promise.all([startViewer(reckon, journal), startBrowser()]);
    ({ page, faults } = await openTab(browser));
  });
  afterEach(() => assert.deepEqual(faults.splice(0), []));
  after(async () => {
    await browser?.close();
    await viewer?.stop();
    rmSync(folder, { recursive: true });
  });

  it("starts with the latest failures, and shows the cluster's text as text", async () => {
    await visit();
    await shows("#labels b", HOSTILE);
    await page.locator("#panel a").filter({ hasText: "team/grace" }).first().click();
    await shows("#panel .kicker", "Failure");
    await shows("#panel h2", HOSTILE);
    await page.getByRole("combobox").fill("onerror");
    await page.locator("#results b").filter({ hasText: HOSTILE }).first().click();
    await shows("#title", HOSTILE);
    await page.getByRole("tab", { name: "State" }).click();
    await shows("#panel .value", "onerror");
    assert.equal(await page.locator("img:not(#home img)").count(), 0);
  });

  it("says why a pod was replaced, and walks the records, by keyboard alone", async () => {
    await page.keyboard.press("/");
    await page.keyboard.type("ws ada");
    await page.keyboard.press("Enter");
    await shows("#panel .cause", "kubectl-edit");
    await shows("#panel ins", "/home/after");
    await settled(page);
    const focused = () =>
      page.evaluate(() => [document.activeElement.id, getComputedStyle(document.activeElement).outlineStyle]);
    assert.deepEqual(await focused(), ["scrubber", "solid"]);

    const { rows } = await ask(`rows${ADA}&reach=3&at=1`);
    for (const [key, row] of [
      ["Home", 0],
      ["ArrowRight", 1],
      ["j", 2],
      ["ArrowLeft", 1],
    ]) {
      await page.keyboard.press(key);
      await chooses(rows[row].seq);
    }
    for (let presses = 0; (await focused())[0] !== "tab-why"; ++presses) {
      assert.ok(presses < 30);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("ArrowRight");
    await shows("#panel", "had not seen it yet");
  });

  it("gives a clicked decision's causes, difference and effects, under a link that Back and Forward follow", async () => {
    const decision = await restart();
    const box = await visitAround(decision.time);
    const lane = await page.locator("#labels .self").boundingBox();
    await page.mouse.click(box.x + box.width / 2, lane.y + lane.height / 2);
    await chooses(decision.seq);
    await shows("#panel section:has(h3:text('Causes'))", /kubectl-edit.*WorkspaceKind lab/i);
    await shows("#panel section:has(h3:text('Effects')) del", "/home/before");
    await shows("#panel section:has(h3:text('Effects')) .badge", "200");

    const [link, explained] = [page.url(), await page.locator("#panel").innerText()];
    await page.goBack();
    await shows("#panel .kicker", "The last thing that mattered");
    await page.goForward();
    await chooses(decision.seq);
    await page.goto("about:blank");
    await page.goto(link);
    await chooses(decision.seq);
    assert.equal(await page.locator("#panel").innerText(), explained);
  });

  it("shows what was known at the time that the axis is dragged to", async () => {
    const decision = await restart();
    await visitAround(decision.time);
    const axis = await page.getByRole("slider").boundingBox();
    await page.mouse.click(axis.x + 20, axis.y + 10);
    await page.getByText("What it heard from WorkspaceKind lab").click();
    await shows("#panel .value", "/home/before");
    assert.ok((await chosen()) < decision.seq);
    await page.mouse.move(axis.x + 20, axis.y + 10);
    await page.mouse.down();
    await page.mouse.move(axis.x + axis.width - 20, axis.y + 10, { steps: 3 });
    await shows("#panel .value", "/home/after");
    await page.mouse.up();
    assert.ok((await chosen()) >= decision.seq);
  });

  it("keeps a pan and a zoom in the link", async () => {
    const { time } = await restart();
    const box = await visitAround(time);
    await page.mouse.move(box.x + 100, box.y + 5);
    await page.mouse.down();
    await page.mouse.move(box.x + 300, box.y + 5);
    await page.mouse.up();
    await page.getByRole("button", { name: "Zoom out" }).click();
    await page.waitForURL(() => parameter("to") - parameter("from") === 4e6, { waitUntil: "commit" });
    assert.ok(Number(parameter("from")) < time - 2e6);
  });

  it("follows the dark scheme, on the canvas too, and fits a narrow window", async () => {
    const looks = () =>
      page.evaluate(() => [getComputedStyle(document.body).color, document.querySelector("#plot").toDataURL()]);
    await settled(page);
    const [lightText, lightPlot] = await looks();
    await page.emulateMedia({ colorScheme: "dark" });
    await page.waitForFunction((old) => document.querySelector("#plot").toDataURL() !== old, lightPlot);
    assert.notEqual((await looks())[0], lightText);
    await page.setViewportSize({ width: 360, height: 740 });
    await settled(page);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });

  it("names what a link asks for in vain", async () => {
    await page.goto(`${viewer.url}?object=Workspace/team/adda&at=x&from=9&to=1`);
    await shows("[role=alert]", "did you mean Workspace/team/ada");
    assert.match(faults.splice(0).join(), /^[^,]*404[^,]*$/);
    await page.getByRole("link", { name: "reckon" }).click();
    await shows("#title", "Recent activity");
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  it("says where a capture was cut short", async () => {
    const capture = join(folder, "capture.jsonl");
    execFileSync(reckon, ["export", journal, "-o", capture], { stdio: "ignore" });
    const bytes = readFileSync(capture);
    writeFileSync(capture, bytes.subarray(0, Math.floor(bytes.length / 2)));
    await withViewerOf(capture, async () => {
      await shows("#caveats", "cut short");
      await shows("#labels", "ada");
    });
  });

  it("shows an empty journal, then its new records, and ends on Ctrl-C", async () => {
    const growing = join(folder, "growing");
    execFileSync(writeStory, [growing, "--empty"]);
    await withViewerOf(growing, async (other) => {
      await shows("#empty", "no records");
      execFileSync(writeStory, [growing]);
      await page.getByRole("button", { name: "Refresh" }).click();
      await settled(page);
      assert.equal(await other.stop(), 0);
      await page.keyboard.press("r");
      await shows("[role=alert]", "does not answer");
      assert.match(faults.splice(0).join(), /^[^,]*net::ERR_[^,]*$/);
    });
  });

  it("refuses a missing source, a bad port and a taken one in one line", () => {
    const cases = [
      [[join(folder, "missing")], /missing/],
      [[journal, "--port", "65536"], /--port/],
      [[journal, "--port", new URL(viewer.url).port], /in use/],
    ];
    for (const [words, cause] of cases) {
      const { status, stderr } = spawnSync(reckon, ["ui", ...words], { encoding: "utf8", timeout: PATIENCE_MS });
      assert.equal(status, 2);
      assert.match(stderr, cause);
      assert.equal(stderr.trim().split("\n").length, 1);
    }
  });
});
