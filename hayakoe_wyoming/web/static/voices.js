import { call, upload, withQuery } from "./api.js";
import { $, button, h, handler, megabytes, notify, update } from "./dom.js";
import { t, translated } from "./language.js";

const form = $("#upload");

export const isLive = true;

/** A voice's name and state, and why it is not ready. */
export function summary({ name, label, state, problem, download }) {
  const badge = h("span.badge", {}, t(state));
  badge.dataset.state = state;
  const { file, done_bytes: done, total_bytes: total } = download ?? {};
  return [
    h("div.row", {}, h("strong", {}, label), label !== name && h("code", {}, name), badge),
    problem && h("p.problem", {}, problem),
    state === "needs BERT" && h("small", {}, t("whyBert")),
    state === "downloading" && h("progress", total ? { value: done / total } : {}),
    total && h("small", {}, `${file} · ${megabytes(done)} / ${megabytes(total)}`),
  ];
}

async function change(...details) {
  await call(...details);
  await refresh();
}

function action({ name, label, state, download, size_bytes: size, is_removable: isRemovable }) {
  const remove = () => change("DELETE", withQuery("voices", { name }));
  if (isRemovable || (state === "failed" && !download && !size)) {
    return button("remove", name, () => confirm(translated("confirmRemove", label)) && remove());
  }
  if (download && !size) return button("cancel", name, remove);
  const fetch = () => change("POST", "voices/download", { name });
  return ["available", "needs BERT"].includes(state) && button("download", name, fetch);
}

function row(voice) {
  const { licence, credit, url } = voice.terms;
  const link = /^https?:/.test(url) && h("a", { href: url, target: "_blank" }, licence);
  const facts = [voice.styles.join(", "), voice.size_bytes && megabytes(voice.size_bytes)];
  const about = [
    h("small", {}, facts.filter(Boolean).join(" · ")),
    h("small", {}, link || licence, credit && ` · ${credit}`),
  ];
  return h("li", {}, h("div.about", {}, summary(voice), about), action(voice));
}

async function send() {
  const { files, voice, send: sendButton } = form.elements;
  const progress = form.querySelector("progress");
  const onProgress = (share) =>
    share < 1 ? (progress.value = share) : progress.removeAttribute("value");
  [sendButton.disabled, progress.hidden] = [true, false];
  try {
    const added = await upload(withQuery("voices", { name: voice.value }), files.files, onProgress);
    form.reset();
    notify(t("added", added.name));
  } finally {
    [sendButton.disabled, progress.hidden] = [false, true];
  }
  await refresh();
}

form.onsubmit = handler(send);

export async function refresh() {
  const { voices } = await call("GET", "status");
  update($("#voice-list"), voices.map(row));
}
