// Keeps the game's files in localStorage. src/storage/web/files.rs declares these functions.
//
// A file is a string with one character for each byte. Its key is its path, which begins with "pong/".

/** @type {string | undefined} */
let lastProblem;

/**
 * Returns the result of `use`, or `undefined` if the storage is full or blocked.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    lastProblem = `your browser's storage is ${isFull ? "full" : "blocked"}`;
    return undefined;
  }
}

export function problem() {
  return lastProblem;
}

export function keys() {
  return withStorage((storage) => Object.keys(storage)) ?? [];
}

/** @param {string} key */
export function size(key) {
  return withStorage((storage) => storage.getItem(key)?.length);
}

/** @param {string} key */
export function read(key) {
  const text = withStorage((storage) => storage.getItem(key));
  return typeof text === "string" ? Uint8Array.from(text, (byte) => byte.charCodeAt(0)) : undefined;
}

/**
 * Returns whether the file was stored. If not, the old contents are unchanged.
 * @param {string} key
 * @param {Uint8Array} bytes
 */
export function write(key, bytes) {
  // A call takes only so many arguments.
  const CHUNK_BYTES = 8192;
  let text = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    text += String.fromCharCode(...bytes.subarray(start, start + CHUNK_BYTES));
  }
  const stored = withStorage((storage) => {
    storage.setItem(key, text);
    return true;
  });
  return stored ?? false;
}

/** @param {string} key */
export function remove(key) {
  withStorage((storage) => storage.removeItem(key));
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Locks tell other tabs which workshop drafts are in use. A browser answers only later whether a lock is held,
// so the list is read in advance. A page on plain HTTP has no locks.

/** @type {Map<string, () => void>} */
const releases = new Map();
/** @type {(string | undefined)[]} */
let heldLocks = [];

async function readLocks() {
  const snapshot = await navigator.locks?.query().catch(() => undefined);
  heldLocks = snapshot?.held?.map((held) => held.name) ?? [];
}
readLocks();
addEventListener("focus", readLocks, true);
setInterval(readLocks, 1000);

/** @param {string} key */
export function isLocked(key) {
  return heldLocks.includes(key);
}

/** @param {string} key */
export function lock(key) {
  const released = new Promise((release) => releases.set(key, () => release(undefined)));
  navigator.locks?.request(key, () => released).catch(() => {});
}

/** @param {string} key */
export function unlock(key) {
  releases.get(key)?.();
  releases.delete(key);
}
