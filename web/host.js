// What the game asks of the page. src/platform/web/host.rs declares these functions.

export function random() {
  return crypto.getRandomValues(new BigUint64Array(1))[0];
}

// A page on plain HTTP has no clipboard access, and a player may refuse it. They then get a text box.

/**
 * @param {string} text
 * @param {(isCopied: boolean) => void} report
 */
export async function copy(text, report) {
  try {
    await navigator.clipboard.writeText(text);
    report(true);
  } catch {
    prompt("Copy this text:", text);
    report(false);
  }
}

/** @param {(text: string) => void} receive */
export async function paste(receive) {
  let text;
  try {
    text = await navigator.clipboard.readText();
  } catch {
    text = prompt("Paste the link or the share code here:");
  }
  if (text !== null) {
    receive(text);
  }
}

/**
 * @param {string} region The id of a live region.
 * @param {string} text
 */
export function announce(region, text) {
  document.getElementById(region)?.replaceChildren(text);
}

export function prefersTouch() {
  return matchMedia("(pointer: coarse)").matches;
}

export function pageAddress() {
  return location.origin + location.pathname;
}

/**
 * Passes on the address's fragment, now and whenever it changes.
 * @param {(fragment: string) => void} receive
 */
export function onLink(receive) {
  const open = () => location.hash && receive(location.hash.slice(1));
  addEventListener("hashchange", open);
  open();
}

/**
 * Asks for a file, and passes on at most its first `maxBytes`.
 * @param {number} maxBytes
 * @param {(bytes: Uint8Array) => void} receive
 */
export function chooseFile(maxBytes, receive) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.addEventListener("change", async () => {
    for (const file of input.files ?? []) {
      receive(new Uint8Array(await file.slice(0, maxBytes).arrayBuffer()));
    }
  });
  input.click();
}

export function canGoFullscreen() {
  return Boolean(document.fullscreenEnabled);
}

/** @param {boolean} isOn */
export function setFullscreen(isOn) {
  if (isOn && canGoFullscreen() && !document.fullscreenElement) {
    // A browser may refuse, for example after a gamepad press. The event then turns the setting off again.
    document.documentElement.requestFullscreen().catch(() => {});
  } else if (!isOn && document.fullscreenElement) {
    document.exitFullscreen();
  }
}

/** @param {(isOn: boolean) => void} receive */
export function onFullscreenChange(receive) {
  for (const event of ["fullscreenchange", "fullscreenerror"]) {
    document.addEventListener(event, () => receive(Boolean(document.fullscreenElement)));
  }
}
