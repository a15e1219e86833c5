// Compares the CPU time of the game's own thread for one frame, in Chromium and on the desktop. Both draw the
// start of an arcade match in software, on other threads, which are not counted. Needs Linux and Xvfb.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP_GAME, launch, SMALL_WINDOW } from "./browser.js";

const RUNS = 5;
const WARM_UP_MS = 5000;
const MEASURE_MS = 8000;

/** Returns milliseconds per frame. `read` gives the running totals of CPU milliseconds and of frames. */
async function measure(/** @type {() => Promise<[number, number]>} */ read) {
  await sleep(WARM_UP_MS);
  const [timeBefore, framesBefore] = await read();
  await sleep(MEASURE_MS);
  const [time, frames] = await read();
  return (time - timeBefore) / (frames - framesBefore);
}

async function onDesktop() {
  const home = await mkdtemp(path.join(tmpdir(), "pong-bench-"));
  const [config, trace] = [path.join(home, "settings.toml"), path.join(home, "trace.csv")];
  const { width, height } = SMALL_WINDOW.viewport;
  // Low lag spins before a frame, which would count as the game's work.
  await writeFile(config, `[video]\nwidth = ${width}\nheight = ${height}\n[timing]\nlow_lag = "off"\n`);
  const display = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"]);
  const [number] = await once(display.stdout, "data");
  const game = spawn(DESKTOP_GAME, ["play", "--rules", "arcade", "--config", config, "--trace", trace], {
    env: { HOME: home, DISPLAY: `:${Number(number)}` },
    stdio: "ignore",
  });
  try {
    return await measure(async () => {
      const nanoseconds = Number.parseInt(await readFile(`/proc/${game.pid}/schedstat`, "utf8"), 10);
      return [nanoseconds / 1e6, (await readFile(trace, "utf8")).split("\n").length];
    });
  } finally {
    game.kill();
    await once(game, "exit");
    display.kill();
    await rm(home, { recursive: true });
  }
}

async function inChromium() {
  const browser = await launch();
  let result = 0;
  await browser.inProfile(SMALL_WINDOW, async (open, context) => {
    const tab = await open();
    await tab.choose("Quick match", "Start");
    const session = await context.newCDPSession(tab.page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const counter = await tab.page.evaluateHandle(() => {
      const counter = { frames: 0 };
      const count = () => {
        counter.frames++;
        requestAnimationFrame(count);
      };
      count();
      return counter;
    });
    result = await measure(async () => {
      const { metrics } = await session.send("Performance.getMetrics");
      const seconds = metrics.find((metric) => metric.name === "TaskDuration")?.value ?? Number.NaN;
      return [seconds * 1000, await counter.evaluate((counter) => counter.frames)];
    });
  });
  await browser.close();
  return result;
}

const ratios = [];
for (let run = 0; run < RUNS; run++) {
  const [desktop, chromium] = [await onDesktop(), await inChromium()];
  ratios.push(chromium / desktop);
  console.log(`desktop ${desktop.toFixed(2)} ms, Chromium ${chromium.toFixed(2)} ms`);
}
console.log(`median ratio: ${ratios.sort((a, b) => a - b)[Math.floor(RUNS / 2)].toFixed(2)}`);
