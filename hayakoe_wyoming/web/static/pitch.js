import { h, svg } from "./dom.js";

const HEIGHTS = [19, 5]; // of a low and a high tone

/** A cell for each mora. Each draws its own stretch of the line, so that a phrase can wrap. */
export function moraCells({ moras, tones, accent }, makeCell = () => h("span.mora")) {
  // What follows the phrase tells a flat word from one that falls at its very end.
  const heights = [...tones, accent ? 0 : 1].map((tone) => HEIGHTS[tone]);
  return moras.map((mora, index) => {
    const [before, y, after] = [heights[index - 1], heights[index], heights[index + 1]];
    const isAccent = index + 1 === accent;
    const entry = index ? `M0 ${(before + y) / 2}L` : "M";
    const exit = isAccent || index + 1 < moras.length ? `L32 ${(y + after) / 2}` : "";
    const line = svg("path", { d: `${entry}16 ${y}${exit}` });
    const dot = svg("circle", { cx: 16, cy: y, r: 3.5 });
    const cell = makeCell(index + 1);
    cell.classList.toggle("falls", isAccent);
    cell.append(svg("svg", { viewBox: "0 0 32 24", "aria-hidden": true }, line, dot), mora);
    return cell;
  });
}

export function pitchLine(phrases) {
  const voiced = phrases.filter(({ moras }) => moras.length);
  return h("div.pitch", { lang: "ja" }, voiced.map((one) => h("span.phrase", {}, moraCells(one))));
}
