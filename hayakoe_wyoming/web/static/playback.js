import { speech } from "./api.js";

export const RATE = 44100; // one rate throughout, as chunks that are resampled apart would click
const LEAD_FRAMES = 0.05 * RATE;

let context = null;
let current = null;

export const stopPlayback = () => current?.abort();

/** One speech, heard as it arrives. Make it within the click: an iPhone is silent otherwise. */
export class Playback {
  chunks = [];
  sentences = [];
  frames = 0;
  isComplete = false;
  #endsAt = 0;
  #stopper = new AbortController();

  constructor() {
    stopPlayback();
    current = this.#stopper;
    if (navigator.audioSession) navigator.audioSession.type = "playback"; // despite the mute switch
    context ??= new AudioContext({ sampleRate: RATE });
    context.resume();
  }

  /** Resolves once all has been heard, or it is stopped. */
  async play(fields, onChunk = () => {}) {
    let ended;
    try {
      for await (const chunk of speech({ ...fields, sample_rate: RATE }, this.#stopper.signal)) {
        this.chunks.push(chunk.samples);
        this.sentences.push(...chunk.sentences);
        this.frames += chunk.samples.length;
        ended = this.#schedule(chunk.samples);
        onChunk();
      }
      this.isComplete = true;
      onChunk();
      await ended;
    } finally {
      this.#stopper.abort();
    }
  }

  /** The share of what has arrived that has been heard. */
  get progress() {
    const unheard = Math.max(this.#endsAt - context.currentTime * RATE, 0);
    return Math.max(1 - unheard / (this.frames || 1), 0);
  }

  wav() {
    const size = this.frames * 2;
    const numbers = (...values) => new Uint32Array(values);
    const [monoPcm, sixteenBits] = [0x10001, 0x100002];
    const format = ["WAVEfmt ", numbers(16, monoPcm, RATE, RATE * 2, sixteenBits)];
    const parts = ["RIFF", numbers(36 + size), ...format, "data", numbers(size), ...this.chunks];
    return new Blob(parts, { type: "audio/wav" });
  }

  #schedule(samples) {
    const buffer = context.createBuffer(1, samples.length, RATE);
    buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    const now = Math.ceil(context.currentTime * RATE);
    const start = this.#endsAt > now ? this.#endsAt : now + LEAD_FRAMES;
    source.connect(context.destination);
    source.start(start / RATE);
    this.#endsAt = start + samples.length;
    this.#stopper.signal.addEventListener("abort", () => source.stop());
    return new Promise((resolve) => (source.onended = resolve));
  }
}
