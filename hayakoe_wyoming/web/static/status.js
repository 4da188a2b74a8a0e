import { call } from "./api.js";
import { $, h, megabytes, update } from "./dom.js";
import { t } from "./language.js";
import { summary } from "./voices.js";

export const isLive = true;

function tile(key, value, note) {
  return h("div.card", {}, h("dt", {}, t(key)), h("dd", {}, value, h("small", {}, note)));
}

function speedTile(voices) {
  const { speed, label } = voices.find((voice) => voice.speed) ?? {};
  if (!speed) return tile("hostSpeed", "—", t("unmeasured"));
  return tile("hostSpeed", t("realTime", speed.toFixed(1)), speed < 1 ? t("tooSlow") : label);
}

export async function refresh() {
  const status = await call("GET", "status");
  const free = status.available_memory_bytes;
  const health = status.is_working ? t("cores", status.cores) : h("span.problem", {}, t("stuck"));
  update($("#host"), [
    tile("backend", status.backend, health),
    speedTile(status.voices),
    tile("memory", megabytes(status.peak_memory_bytes), free && t("free", megabytes(free))),
  ]);
  const voices = status.voices.filter(({ state }) => state !== "available");
  update($("#readiness"), voices.map((voice) => h("li", {}, h("div.about", {}, summary(voice)))));
}
