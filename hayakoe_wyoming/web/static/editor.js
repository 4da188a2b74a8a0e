// The dialog in which a word gets its reading and accent.
import { call } from "./api.js";
import { chosenVoice } from "./choice.js";
import { $, fill, h, handler, notify } from "./dom.js";
import { t } from "./language.js";
import { moraCells } from "./pitch.js";
import { Playback, stopPlayback } from "./playback.js";

const dialog = $("#editor");
const form = dialog.querySelector("form");
const { surface, reading, listen, cancel } = form.elements;
const TYPING_MS = 200;

let original; // the word as it was saved, or only a surface
let accents; // one for each phrase; undefined leaves them to the server
let savedWord, asking, typing;

const accentsOf = (word) => word.phrases?.map(({ accent }) => accent);

function phraseButtons(word, index) {
  const choice = (selector, accent, ...content) => {
    const choose = () => {
      accents = accentsOf(word).with(index, accent);
      return audition();
    };
    const ariaPressed = accent === word.phrases[index].accent;
    const properties = { type: "button", name: `${index}-${accent}`, onclick: handler(choose) };
    return h(selector, { ...properties, ariaPressed }, content);
  };
  const moras = moraCells(word.phrases[index], (place) => choice("button.mora", place));
  return h("div.phrase", {}, moras, choice("button.flat", 0, t("flat")));
}

/** The word as it would be saved. */
async function preview() {
  clearTimeout(typing);
  asking?.abort();
  asking = new AbortController();
  const fields = { surface: surface.value || reading.value, reading: reading.value, accents };
  const word = await call("POST", "words/preview", fields, asking.signal);
  fill($("#accent"), word.phrases.map((_, index) => phraseButtons(word, index)));
  if (word.saved && word.saved.surface !== original.surface) {
    notify(t("replaces", word.saved.reading));
  }
  return word;
}

async function audition() {
  const playback = new Playback();
  // Only what follows a word lets a fall at its very end be heard.
  await playback.play({ text: `${(await preview()).markup}です。`, voice: chosenVoice() });
}

async function save() {
  const word = await preview();
  const kept = original.reading ? { replaces: original.surface, priority: original.priority } : {};
  savedWord = await call("POST", "words", { ...word, ...kept, surface: surface.value });
  dialog.close();
}

function previewSoon(event) {
  clearTimeout(typing);
  if (!event.isComposing && reading.value.trim()) typing = setTimeout(handler(preview), TYPING_MS);
}

/** Resolves, once the dialog closes, to whether the word was saved. */
export async function editWord(word) {
  const { words } = await call("GET", "words");
  original = words.find((other) => other.surface === word.surface) ?? word;
  [accents, savedWord] = [accentsOf(original), null];
  surface.value = original.surface;
  reading.value = original.reading ?? "";
  $("#accent").replaceChildren();
  dialog.showModal();
  notify();
  (surface.value ? reading : surface).focus();
  previewSoon({});
  await new Promise((resolve) => (dialog.onclose = resolve));
  clearTimeout(typing);
  stopPlayback();
  if (savedWord) notify(t("saved", savedWord.surface), t("cacheReminder"));
  return Boolean(savedWord);
}

reading.oninput = () => {
  asking?.abort();
  accents = undefined;
  $("#accent").replaceChildren();
};
form.oninput = previewSoon;
form.addEventListener("compositionend", previewSoon);
form.onsubmit = handler(save);
listen.onclick = handler(() => reading.reportValidity() && audition());
cancel.onclick = () => dialog.close();
