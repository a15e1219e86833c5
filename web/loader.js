// Downloads and starts the game, and explains why if it cannot run.

import init from "./pong.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("#game"));
const cover = /** @type {HTMLElement} */ (document.querySelector("#cover"));
const message = /** @type {HTMLElement} */ (document.querySelector("#message"));
const progress = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));

/** @param {string} text */
function showProblem(text) {
  cover.hidden = false;
  progress.hidden = true;
  message.textContent = text;
}

/** The game is stored compressed, so that it is small on a server that compresses nothing. */
async function download() {
  const response = await fetch(progress.dataset.source ?? "");
  if (!response.ok || !response.body) {
    throw new Error(`the server answered with status ${response.status}`);
  }
  const countBytes = new TransformStream({
    transform(chunk, controller) {
      progress.value += chunk.length;
      controller.enqueue(chunk);
    },
  });
  const body = response.body.pipeThrough(countBytes).pipeThrough(new DecompressionStream("gzip"));
  return new Response(body, { headers: { "Content-Type": "application/wasm" } });
}

/**
 * Keeps the game's keys from scrolling, saving or searching the page. The browser keeps its other shortcuts.
 * @param {KeyboardEvent} event
 */
function blockGameKeys(event) {
  const isShortcut = event.ctrlKey || event.metaKey;
  const isForBrowser =
    event.altKey || ["F5", "F6", "F12"].includes(event.key) || (event.shiftKey && event.key === "Tab");
  if (isShortcut ? /^[dsyz]$/i.test(event.key) : !isForBrowser) {
    event.preventDefault();
  }
}

async function start() {
  // Chromium's phone emulation misreports this size, which would blur the game and misplace taps. Without it,
  // winit multiplies the CSS size by the pixel ratio.
  Reflect.deleteProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize");
  canvas.addEventListener("keydown", blockGameKeys);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextlost", () =>
    showProblem("The browser stopped the game's graphics. Reload this page to continue."),
  );
  addEventListener("error", (event) => {
    if (event.error instanceof WebAssembly.RuntimeError) {
      showProblem("Pong stopped because of an error. Reload this page to continue.");
    }
  });
  // The game describes its first screen when it has run a frame.
  new MutationObserver((_, observer) => {
    observer.disconnect();
    cover.hidden = true;
    canvas.focus();
  }).observe(/** @type {Node} */ (document.querySelector("#screen")), { childList: true });
  await init({ module_or_path: await download() });
}

if (document.createElement("canvas").getContext("webgl2")) {
  start().catch((error) => showProblem(`Pong could not be loaded: ${error.message}. Reload this page to try again.`));
} else {
  showProblem("Pong needs WebGL 2. Update your browser, or turn on hardware acceleration in its settings.");
}
