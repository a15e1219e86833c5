// Plays the game's mixer. The mixer runs on the page's thread, so its samples are queued a little ahead.

const BLOCK_FRAMES = 512;
const FILL_INTERVAL_MS = 10;

// How far ahead samples are queued. The time grows after each gap in the sound, and then shrinks slowly.
const MIN_LEAD_SECONDS = 0.04;
const MAX_LEAD_SECONDS = 0.2;
const LEAD_GROWTH = 1.3;
const LEAD_DECAY = 0.9995;

/**
 * Starts the sound at the first click, tap or key press, because a browser allows none before that.
 * @param {number} sampleRate
 * @param {(frames: number) => Float32Array} mix Returns the next frames, as left and right samples in turn.
 */
export function playSound(sampleRate, mix) {
  /** @type {AudioContext | undefined} */
  let context;
  let nextFrame = 0;
  let lead = MIN_LEAD_SECONDS;

  /** @param {AudioContext} context */
  function fillQueue(context) {
    const now = Math.ceil(context.currentTime * sampleRate);
    const ranDry = nextFrame < now;
    lead = Math.min(Math.max(lead * (ranDry ? LEAD_GROWTH : LEAD_DECAY), MIN_LEAD_SECONDS), MAX_LEAD_SECONDS);
    if (ranDry) {
      nextFrame = now + BLOCK_FRAMES;
    }
    for (; nextFrame < now + lead * sampleRate; nextFrame += BLOCK_FRAMES) {
      const samples = mix(BLOCK_FRAMES);
      const buffer = context.createBuffer(2, BLOCK_FRAMES, sampleRate);
      const [left, right] = [buffer.getChannelData(0), buffer.getChannelData(1)];
      for (let frame = 0; frame < BLOCK_FRAMES; frame++) {
        left[frame] = samples[2 * frame];
        right[frame] = samples[2 * frame + 1];
      }
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(nextFrame / sampleRate);
    }
  }

  for (const event of ["keydown", "mousedown", "touchend"]) {
    addEventListener(event, () => {
      context ??= new AudioContext({ sampleRate });
      context.resume();
    });
  }
  document.addEventListener("visibilitychange", () => (document.hidden ? context?.suspend() : context?.resume()));
  setInterval(() => context?.state === "running" && fillQueue(context), FILL_INTERVAL_MS);
}
