// The parts of the generated `pong.js` that the page and its tests use.

export default function init(options: { module_or_path: Response }): Promise<unknown>;

/** Simulates a replay file, and returns the JSON that `pong replay --verify` prints. */
export function verify(bytes: Uint8Array): string;
