// Runs the real service and a real browser.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

export const PROGRAM = process.env.RASTERD;
// Long enough for a sanitizer's build on a busy machine.
const PATIENCE_MS = 120_000;

export const folder = mkdtempSync(join(tmpdir(), "rasterd-browser-"));
const services = new Set();
process.on("exit", () => {
  for (const service of services) service.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** Writes a file in the tests' folder, and returns its path. */
export function write(name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** `rasterd serve` on a free port of the loopback address. */
export async function serve(flags = [], program = PROGRAM) {
  const data = mkdtempSync(join(folder, "data-"));
  const child = spawn(program, ["serve", "--port", "0", "--json", "--data", data, ...flags],
                      { stdio: ["ignore", "pipe", "ignore"] });
  services.add(child);
  const exited = once(child, "exit");
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  assert.ok(line, "the service did not start");
  const stop = () => {
    child.kill();
    return exited;
  };
  return { url: JSON.parse(line).url, stop };
}

export function launch() {
  const found = execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'], { encoding: "utf8" });
  return chromium.launch({ executablePath: found.trim(), args: ["--disable-gpu", "--disable-quic"] });
}

/** The playground in a tab of its own. */
export class Playground {
  /** Every request that the page has made. */
  requests = [];
  /** Uncaught errors, breaches of the page's policy, and dialogs that a script opened. */
  faults = [];

  static async open(browser, url, options = {}) {
    const tab = new Playground();
    const page = await browser.newPage({
      viewport: { width: 1280, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
      reducedMotion: "reduce",
      ...options,
    });
    tab.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("request", (request) => tab.requests.push(request));
    page.on("pageerror", (error) => tab.faults.push(error.stack));
    page.on("dialog", (dialog) => tab.faults.push(dialog.message()) && dialog.dismiss());
    page.on("console", (message) => {
      const isRefusal = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRefusal) tab.faults.push(message.text());
    });
    await page.goto(url);
    return tab;
  }

  async close() {
    const { origin } = new URL(this.page.url());
    await this.page.close();
    assert.deepEqual(this.faults, []);
    assert.deepEqual(this.requests.map((request) => request.url()).filter((url) => !url.startsWith(origin)), []);
  }

  /** Waits until every panel shows the current scene. */
  async settle() {
    await this.page.waitForSelector("main[aria-busy=false]", { state: "attached" });
  }

  /** The text of the first element that matches, or null if none is shown. */
  text(selector) {
    return this.page.evaluate((wanted) => {
      const element = document.querySelector(wanted);
      if (!element?.checkVisibility()) return null;
      return element.matches("input, textarea") ? element.value : element.textContent;
    }, selector);
  }

  /** A canvas's content, for telling whether it has changed. */
  picture(selector) {
    return this.page.$eval(selector, (canvas) => canvas.toDataURL());
  }

  /** The colour at a canvas's middle. */
  middle(selector) {
    return this.page.$eval(selector, (canvas) =>
      [...canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data]);
  }

  /** The numbers of a legend, by label. */
  async legend(selector) {
    const keys = await this.page.$$eval(`${selector} li`, (items) => items.map((item) => item.textContent));
    return Object.fromEntries(keys.map((key) => /^(.*) ([\d,.]+)$/.exec(key)).filter(Boolean)
      .map(([, label, number]) => [label, Number(number.replaceAll(",", ""))]));
  }

  async scene() {
    return JSON.parse(await this.text("#scene"));
  }

  async type(scene) {
    await this.page.fill("#scene", typeof scene === "string" ? scene : JSON.stringify(scene, null, 1));
    await this.settle();
  }

  async click(selector, options) {
    await this.page.click(selector, options);
    await this.settle();
  }

  async choose(selector, value) {
    await this.page.selectOption(selector, value);
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  /** Gives a function that sends one event of a drag from a file manager. */
  async drag(...paths) {
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    return (type, x = 500) => session.send("Input.dispatchDragEvent", { type, x, y: 300, data });
  }

  /** Drops files and folders on the page. */
  async drop(...paths) {
    const send = await this.drag(...paths);
    await send("dragEnter");
    await send("dragOver");
    await this.page.waitForSelector("#drop");
    await send("dragOver");
    await send("drop");
    await this.page.waitForSelector("#drop", { state: "hidden" });
    await this.settle();
  }

  async copied(button) {
    await this.page.$eval("#status", (status) => status.replaceChildren());
    await this.page.click(button);
    await this.page.waitForSelector("#status:has-text('Copied')");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
