import { h, svg } from "./dom.js";
import { RATE } from "./playback.js";

const COLUMNS = 360;
const MOST_LOOKS = 200; // samples for each column, so that a long speech is as quick to draw
const LEAST_PAUSE = 0.06;

function outline({ chunks, frames }) {
  const peaks = new Array(COLUMNS).fill(0);
  const step = Math.ceil(frames / COLUMNS / MOST_LOOKS);
  let offset = 0;
  for (const samples of chunks) {
    for (let index = 0; index < samples.length; index += step) {
      const column = Math.floor(((offset + index) / frames) * COLUMNS);
      peaks[column] = Math.max(peaks[column], Math.abs(samples[index]));
    }
    offset += samples.length;
  }
  const scale = 0.95 / Math.max(...peaks, 1);
  const edge = (sign) => peaks.map((peak, x) => `${x + 0.5},${sign * (peak * scale + 0.01)}`);
  const shape = svg("polygon", { points: [...edge(1), ...edge(-1).reverse()].join(" ") });
  const frame = { viewBox: `0 -1 ${COLUMNS} 2`, preserveAspectRatio: "none", "aria-hidden": true };
  return svg("svg", frame, shape);
}

/** The sound, with a numbered bar over each sentence and a band on each pause. */
export function waveform(playback) {
  const seconds = playback.frames / RATE;
  const mark = (kind, start, end, label) => {
    const element = h(`span.${kind}`, {}, h("span", {}, label));
    element.style.left = `${(start / seconds) * 100}%`;
    element.style.right = `${Math.max(1 - end / seconds, 0) * 100}%`;
    return element;
  };
  const bars = playback.sentences.flatMap(({ phones }, index) =>
    phones.length ? [mark("sentence", phones[0].start, phones.at(-1).end, `${index + 1}`)] : [],
  );
  const phones = playback.sentences.flatMap((sentence) => sentence.phones);
  const pauses = phones
    .slice(1)
    .map((phone, index) => [phones[index].end, phone.start])
    .filter(([start, end]) => end - start >= LEAST_PAUSE && start < seconds)
    .map(([start, end]) => mark("pause", start, end, `${(end - start).toFixed(2)} s`));
  return [...pauses, outline(playback), ...bars];
}
