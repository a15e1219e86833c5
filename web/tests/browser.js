// Serves the built site on loopback, and drives it in headless Chromium as a player would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

export const SITE = process.env.SITE ?? "";
export const DESKTOP_GAME = process.env.DESKTOP_GAME ?? "";

/** The site is served below the root, to show that it works from any path. */
const BASE = "/some/folder/";

/** @type {Record<string, string>} */
const CONTENT_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Software rendering on a busy machine can be very slow. */
const TIMEOUT_MS = 60_000;

/** The size of the canvas that the game lays its menus out on. */
const CANVAS = { width: 1280, height: 720 };

export const SMALL_WINDOW = { viewport: { width: 640, height: 360 } };
export const PHONE = { viewport: { width: 780, height: 360 }, hasTouch: true, isMobile: true };

/** Starts the server and the browser. */
export async function launch(/** @type {string[]} */ flags = []) {
  const server = createServer(async (request, response) => {
    const name = new URL(request.url ?? "", "http://localhost").pathname.replace(BASE, "") || "index.html";
    try {
      const body = await readFile(path.join(SITE, name));
      response.writeHead(200, { "Content-Type": CONTENT_TYPES[path.extname(name)] ?? "application/octet-stream" });
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-quic",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...flags,
    ],
  });
  const address = `http://127.0.0.1:${port}${BASE}`;
  return {
    address,

    /**
     * Runs `use` in a new browser profile. Fails on any console error, or any request that leaves the site.
     * @param {import("playwright-core").BrowserContextOptions} options
     * @param {(open: (fragment?: string) => Promise<Tab>, context: import("playwright-core").BrowserContext) => Promise<void>} use
     */
    async inProfile(options, use) {
      const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
      context.setDefaultTimeout(TIMEOUT_MS);
      /** @type {string[]} */
      const errors = [];
      context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      context.on("weberror", (error) => errors.push(String(error.error())));
      context.on("request", (request) => request.url().includes(address) || errors.push(`fetched ${request.url()}`));
      const open = async (fragment = "") => {
        const page = await context.newPage();
        await page.goto(address + fragment);
        return new Tab(page);
      };
      try {
        await use(open, context);
      } finally {
        await context.close();
        assert.deepEqual(errors, []);
      }
    },

    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** One tab of the game. It reads the game through the text that the page offers to screen readers. */
export class Tab {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
  }

  async text(region = "screen") {
    return (await this.page.locator(`#${region}`).textContent()) ?? "";
  }

  /** Waits until the region's text matches `pattern`. */
  async shows(/** @type {RegExp} */ pattern, region = "screen") {
    try {
      await this.page.locator(`#${region}`).filter({ hasText: pattern }).waitFor({ state: "attached" });
    } catch {
      assert.match(await this.text(region), pattern);
    }
  }

  async frames(count = 4) {
    await this.page.evaluate(async (count) => {
      for (let frame = 0; frame < count; frame++) {
        await new Promise(requestAnimationFrame);
      }
    }, count);
  }

  async press(/** @type {string[]} */ ...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.frames();
    }
  }

  /** Moves the focus to each of the rows in turn, and selects it. */
  async choose(/** @type {string[]} */ ...labels) {
    for (const label of labels) {
      await this.focus(label);
      await this.press("Enter");
    }
  }

  async focus(/** @type {string} */ label, key = "ArrowDown") {
    assert.ok((await this.rows(key, label)).includes(label), `there is no row "${label}" in: ${await this.text()}`);
  }

  /** Moves through the rows until `last` has the focus, or all have had it. Returns every line that was seen. */
  async rows(key = "ArrowDown", last = "") {
    await this.shows(/./);
    /** @type {string[]} */
    const seen = [];
    for (let text = await this.text(); !seen.includes(text); text = await this.text()) {
      seen.push(text);
      if (text.split("\n").includes(last)) {
        break;
      }
      await this.press(key);
    }
    return seen.flatMap((text) => text.split("\n"));
  }

  /** The position in the window of a point on the game's canvas. */
  at(/** @type {number} */ x, /** @type {number} */ y) {
    const { width, height } = this.page.viewportSize() ?? CANVAS;
    const scale = Math.min(width / CANVAS.width, height / CANVAS.height);
    return { x: width / 2 + (x - CANVAS.width / 2) * scale, y: height / 2 + (y - CANVAS.height / 2) * scale };
  }

  async tap(/** @type {number} */ x, /** @type {number} */ y) {
    const point = this.at(x, y);
    await this.page.touchscreen.tap(point.x, point.y);
    await this.frames();
  }

  /** Drags one finger through `points` on the game's canvas. */
  async drag(/** @type {[number, number][]} */ ...points) {
    const session = await this.page.context().newCDPSession(this.page);
    for (const [index, [x, y]] of points.entries()) {
      const type = index === 0 ? "touchStart" : "touchMove";
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: [this.at(x, y)] });
      await this.frames(2);
    }
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await this.frames();
  }

  /** The average colour of a small patch of the screen, around a point on the game's canvas. */
  async colorAt(/** @type {number} */ x, /** @type {number} */ y) {
    const image = await this.page.screenshot({ clip: { ...this.at(x, y), width: 1, height: 1 } });
    return this.page.evaluate(async (bytes) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context?.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0, 1, 1);
      return [...(context?.getImageData(0, 0, 1, 1).data ?? [])];
    }, Array.from(image));
  }

  /** Runs `start`, and returns the file that the game then downloads. */
  async download(/** @type {() => Promise<void>} */ start) {
    const [file] = await Promise.all([this.page.waitForEvent("download", { timeout: 5 * TIMEOUT_MS }), start()]);
    return { name: file.suggestedFilename(), path: await file.path() };
  }

  /** Saves a screenshot beside the site, for a person to look at. */
  async screenshot(/** @type {string} */ name) {
    const folder = path.join(SITE, "..", "screenshots");
    await mkdir(folder, { recursive: true });
    await this.page.screenshot({ path: path.join(folder, `${name}.png`) });
  }
}
