// Plays the browser version with real key presses and touches.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { DESKTOP_GAME, launch, PHONE, SITE, SMALL_WINDOW } from "./browser.js";

/** @typedef {import("./browser.js").Tab} Tab */

const FIXTURES = fileURLToPath(new URL("../../tests/fixtures/", import.meta.url));
const browser = await launch();
after(() => browser.close());

/** @param {string[]} parameters */
const desktop = (...parameters) => execFileSync(DESKTOP_GAME, parameters, { encoding: "utf8" }).trim();

/** Where the left paddle is on the canvas, when it is at the top and at the bottom of the court. */
const PADDLE = { x: 153, top: 95, bottom: 625 };

/** Waits until the left paddle, which is bright blue, covers the height `y`. */
async function paddleReaches(/** @type {Tab} */ tab, /** @type {number} */ y) {
  for (let attempt = 0; attempt < 20; attempt++) {
    if ((await tab.colorAt(PADDLE.x, y))[2] > 200) {
      return;
    }
  }
  assert.fail(`the paddle did not reach ${y}`);
}

/** Runs in the page: calls the game's `verify` function. */
async function verifyInPage(/** @type {string} */ base64) {
  const game = await import(`${"."}/pong.js`);
  return game.verify(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
}

test("a daily run that is played with the keyboard is there after a reload, with a replay and a clip to download", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const tab = await open();
    await tab.choose("Daily run", "Start", "Next", "Next", "Start match");
    await tab.page.keyboard.down("w");
    await tab.shows(/Score: 0 - 0/);
    await paddleReaches(tab, PADDLE.top);
    await tab.screenshot("desktop-match");
    await tab.shows(/Copy result/);
    await tab.page.keyboard.up("w");
    await tab.screenshot("desktop-result");
    await tab.choose("Copy result");
    assert.match(await tab.page.evaluate(() => navigator.clipboard.readText()), /^Pong daily run/);

    await tab.page.reload();
    await tab.focus("Daily run");
    await tab.shows(/Your best score today is/);
    await tab.choose("Replays");
    await tab.press("Enter");
    const replay = await tab.download(() => tab.choose("Download"));
    assert.match(replay.name, /\.pongreplay$/);
    const inBrowser = await tab.page.evaluate(verifyInPage, await readFile(replay.path, "base64"));
    assert.equal(desktop("replay", "--verify", replay.path), inBrowser);
    assert.ok(JSON.parse(inBrowser).winner);

    await tab.choose("Watch");
    await tab.focus("[C] Save clip", "ArrowRight");
    const clip = await tab.download(() => tab.press("Enter"));
    assert.match(clip.name, /^pong-.*\.gif$/);
    assert.equal((await readFile(clip.path, "latin1")).slice(0, 6), "GIF89a");
    await tab.shows(/is in your downloads/);
  }));

test("on a phone, taps work the menus and the pause button, and a drag steers", () =>
  browser.inProfile({ ...PHONE, deviceScaleFactor: 1.5 }, async (open) => {
    const tab = await open();
    await tab.shows(/Ladder/);
    assert.equal(await tab.page.locator("canvas").getAttribute("width"), String(PHONE.viewport.width * 1.5));
    await tab.screenshot("phone-title");
    await tab.tap(200, 602);
    await tab.shows(/Drag a finger/);
    await tab.tap(566, 640);
    await tab.shows(/To smash, tap/);
    await tab.screenshot("phone-lesson");
    await tab.tap(1000, 640);
    await tab.tap(200, 326);
    await tab.shows(/quick match/);
    await tab.tap(200, 186);
    await tab.shows(/Score: 0 - 0/);
    await tab.drag([300, 360], [300, 500], [300, 700]);
    await paddleReaches(tab, PADDLE.bottom);
    await tab.screenshot("phone-match");
    await tab.shows(/Score: (1 - 0|0 - [1-9])/);
    await tab.tap(1230, 150);
    await tab.shows(/paused/);
    await tab.screenshot("phone-paused");
  }));

test("a court is shared as a link, which the browser and the desktop game both open", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const code = desktop("share", "cushions");
    const tab = await open(`#${code}`);
    await tab.shows(/shared court\s+Court:\s+Cushions/);
    await tab.screenshot("desktop-shared-court");
    await tab.choose("Main menu", "Workshop", "Copy link");
    const link = await tab.page.evaluate(() => navigator.clipboard.readText());
    assert.equal(link, `${browser.address}#${desktop("share", "open")}`);
    assert.equal(desktop("share", link), desktop("share", "open"));
    await tab.choose("Paste share code");
    await tab.shows(/You already have this court/, "notice");

    await tab.page.goto(`${browser.address}#${code}`.replace(/.{8}-end/, "aaaaaaaa-end"));
    await tab.shows(/Cannot open this link: the share code is damaged/, "notice");
    await tab.page.goto(`${browser.address}#<img src=x onerror=alert(1)>`);
    await tab.shows(/it has no share code/, "notice");
    assert.equal(await tab.page.locator("img").count(), 0);
    await tab.page.goto(`${browser.address}#lab`);
    await tab.shows(/^lab/);
    await tab.screenshot("desktop-lab");
    assert.doesNotMatch((await tab.rows("ArrowRight")).join(), /\] (Throttle|Measure)/);

    await tab.page.goto(`${browser.address}#${code}`);
    await tab.shows(/shared court/);
    await tab.choose("Play");
    await tab.page.keyboard.down("w");
    await tab.shows(/Score: (1 - 0|0 - [1-9])/);
    await tab.page.goto(`${browser.address}#lab`);
    await tab.shows(/will open when you leave/, "notice");
    await tab.press("Escape");
    await tab.choose("Leave match");
    await tab.shows(/^lab/);
  }));

test("every stored replay has the checksum that it has on the desktop", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const tab = await open();
    await tab.shows(/Ladder/);
    const names = (await readdir(FIXTURES)).filter((name) => name.endsWith(".pongreplay"));
    assert.ok(names.length >= 11);
    for (const name of names) {
      const expected = await readFile(FIXTURES + name.replace(".pongreplay", ".json"), "utf8");
      const actual = await tab.page.evaluate(verifyInPage, await readFile(FIXTURES + name, "base64"));
      assert.equal(actual, expected.trim(), name);
    }
  }));

test("a replay file from the desktop plays, and another file is refused", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const tab = await open();
    await tab.choose("Replays");
    for (const name of ["settings-v1.toml", "replay-v1-10-hz.pongreplay"]) {
      const [chooser] = await Promise.all([tab.page.waitForEvent("filechooser"), tab.choose("Open a file")]);
      await chooser.setFiles(FIXTURES + name);
      await tab.shows(/Cannot play this file/, "notice");
    }
    await tab.shows(/^watching/);
  }));

test("two tabs keep each other's settings and workshop drafts", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const tabs = [await open(), await open()];
    for (const [tab, setting, piece] of /** @type {const} */ ([
      [tabs[0], "Master volume", "Circle"],
      [tabs[1], "Music volume", "Bar"],
    ])) {
      await tab.page.bringToFront();
      await tab.choose("Options", "Audio", setting, "Back", "Back", "Workshop");
      assert.doesNotMatch(await tab.text(), /Continue editing/, "a draft in another tab is left alone");
      await tab.choose("New court", piece);
      await tab.press("Enter");
    }
    await Promise.all(tabs.map((tab) => tab.page.close()));

    const tab = await open();
    await tab.choose("Options", "Audio");
    assert.match((await tab.rows()).join(), /Master volume,80%.*Music volume,70%/);
    await tab.choose("Back", "Back", "Workshop");
    await tab.focus("Next draft");
    await tab.shows(/You have 2 unsaved drafts/);
  }));

function fillStorage() {
  for (let size = 1 << 22; size > 0; size >>= 1) {
    try {
      localStorage.setItem("other", (localStorage.getItem("other") ?? "") + "x".repeat(size));
    } catch {}
  }
}

for (const [problem, breakStorage] of Object.entries({
  full: fillStorage,
  blocked: () =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied.", "SecurityError");
      },
    }),
})) {
  test(`the game says once that the storage is ${problem}, and plays on`, () =>
    browser.inProfile(SMALL_WINDOW, async (open, context) => {
      await context.addInitScript(breakStorage);
      const tab = await open();
      await tab.choose("How to play");
      await tab.shows(new RegExp(`Cannot save: your browser's storage is ${problem}`), "notice");
      await tab.page.locator("#notice").evaluate((notice) => notice.replaceChildren());
      await tab.press("Escape");
      await tab.choose("Quick match", "Your side", "Start");
      await tab.page.keyboard.down("w");
      await tab.shows(/Score: (\d - [1-9]|[1-9] - \d)/);
      await tab.frames();
      assert.equal(await tab.text("notice"), "");
      if (problem === "full") {
        await tab.page.evaluate(() => localStorage.removeItem("other"));
        await tab.press("Escape");
        await tab.page.waitForFunction(() => localStorage.getItem("pong/settings.toml")?.includes("right"));
      }
    }));
}

test("an automatic replay makes room for progress when the storage is full", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const tab = await open();
    await tab.page.evaluate(() => {
      for (const day of [1, 2]) {
        localStorage.setItem(`pong/replays/recent/auto-2027010${day}-000000-000.pongreplay`, "x".repeat(1000));
      }
    });
    await tab.page.evaluate(fillStorage);
    await tab.choose("Options", "Audio", "Mute");
    assert.deepEqual((await tab.page.evaluate(() => Object.keys(localStorage))).sort(), [
      "other",
      "pong/replays/recent/auto-20270102-000000-000.pongreplay",
      "pong/settings.toml",
    ]);
  }));

test("a gamepad works the menus and steers", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const tab = await open();
    await tab.shows(/Ladder/);
    // Chromium cannot emulate a gamepad, so the page is given one with the standard layout.
    const buttons = await tab.page.evaluateHandle(() => {
      const buttons = Array.from({ length: 17 }, () => ({ pressed: false, touched: false, value: 0 }));
      const pad = { id: "Test pad", index: 0, connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons };
      navigator.getGamepads = () => [/** @type {any} */ (pad)];
      return buttons;
    });
    const hold = async (/** @type {number} */ index, /** @type {boolean} */ pressed) => {
      await buttons.evaluate((all, { index, pressed }) => Object.assign(all[index], { pressed, value: +pressed }), {
        index,
        pressed,
      });
      await tab.frames(2);
    };
    const [A, UP, DOWN] = [0, 12, 13];
    await tab.shows(/Gamepad connected/, "notice");
    for (const button of [DOWN, DOWN, A, A]) {
      await hold(button, true);
      await hold(button, false);
    }
    await tab.shows(/Score: 0 - 0/);
    await hold(UP, true);
    await paddleReaches(tab, PADDLE.top);
  }));

test("sound starts with the first key, the canvas follows the window, and hiding the tab pauses a match", () =>
  browser.inProfile(SMALL_WINDOW, async (open, context) => {
    await context.addInitScript(() => {
      const start = AudioBufferSourceNode.prototype.start;
      AudioBufferSourceNode.prototype.start = function (when) {
        if (this.buffer?.getChannelData(0).some((sample) => Math.abs(sample) > 0.01)) {
          document.body.dataset.sound = "heard";
        }
        start.call(this, when);
      };
    });
    const tab = await open();
    await tab.shows(/Ladder/);
    await tab.choose("Quick match", "Start");
    await tab.page.locator("[data-sound=heard]").waitFor();
    await tab.page.setViewportSize({ width: 700, height: 500 });
    await tab.page.locator("canvas[width='700'][height='500']").waitFor();
    await tab.shows(/Score/);
    // Headless Chromium never hides a tab, so this sends the page what a browser would.
    await tab.page.evaluate(() => {
      for (const state of ["hidden", "visible"]) {
        Object.defineProperty(document, "visibilityState", { value: state, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }
    });
    await tab.shows(/paused/);
  }));

test("the menus leave out what a browser cannot do", () =>
  browser.inProfile(SMALL_WINDOW, async (open) => {
    const tab = await open();
    const title = (await tab.rows()).join();
    assert.match(title, /Online play needs the desktop game/);
    assert.doesNotMatch(title, /Quit/);
    await tab.screenshot("desktop-title");
    await tab.choose("Options", "Video");
    const video = await tab.rows();
    await tab.choose("Fullscreen");
    await tab.page.waitForFunction(() => document.fullscreenElement);
    await tab.page.evaluate(() => document.exitFullscreen());
    await tab.shows(/Fullscreen\s+Off/);
    await tab.choose("Advanced");
    const options = [...video, ...(await tab.rows())].join();
    assert.match(options, /Tick rate/);
    assert.doesNotMatch(options, /Vsync|Window size|Present mode|Low lag|Frame queue|Frame rate limit/);
  }));

test("the whole site is at most 8 MB gzipped", async () => {
  let bytes = 0;
  for (const name of await readdir(SITE)) {
    bytes += gzipSync(await readFile(`${SITE}/${name}`)).length;
  }
  assert.ok(bytes <= 8_000_000, `${bytes} bytes`);
});

test("a browser without WebGL 2 gets an explanation", async () => {
  const limited = await launch(["--disable-webgl2"]);
  try {
    await limited.inProfile(SMALL_WINDOW, async (open) => {
      const tab = await open();
      await tab.shows(/needs WebGL 2/, "message");
      await tab.screenshot("no-webgl");
    });
  } finally {
    await limited.close();
  }
});
