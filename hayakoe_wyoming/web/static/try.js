import { markedUp, speakAction } from "./action.js";
import { call } from "./api.js";
import { chosenVoice, offerVoices } from "./choice.js";
import { $, fill, h, handler, notify, saveFile } from "./dom.js";
import { editWord } from "./editor.js";
import { t } from "./language.js";
import { pitchLine } from "./pitch.js";
import { Playback, stopPlayback } from "./playback.js";
import { waveform } from "./waveform.js";

const form = $("#speak");
const { text, speed, stop, fix } = form.elements;
const MAY_BE_MISREAD = /[\p{Script=Han}\p{Script=Katakana}A-Za-z]/u;
const MARKS = { ".": "。", ",": "、", "!": "！", "?": "？" };
let playback = null;

const request = () => ({ text: markedUp(text.value, speed.valueAsNumber), voice: chosenVoice() });

function showAction() {
  $("#speed").textContent = `×${speed.value}`;
  $("#action").textContent = speakAction(request());
}

async function correct(surface) {
  if ((await editWord({ surface })) && text.value) await showReading(request().text);
}

function wordNode({ surface }, typed) {
  if (Object.hasOwn(MARKS, surface)) return MARKS[surface];
  // A word that was rewritten, such as a number, would match nothing in the dictionary.
  if (!MAY_BE_MISREAD.test(surface) || !typed.includes(surface)) return surface;
  return h("button.word", { name: surface, onclick: handler(() => correct(surface)) }, surface);
}

async function showReading(typed, signal) {
  const { sentences } = await call("POST", "reading", { text: typed }, signal);
  const item = ({ words, phrases }) =>
    h("li", {}, h("p", {}, words.map((word) => wordNode(word, typed))), pitchLine(phrases));
  fill($("#reading"), sentences.map(item));
}

function followPlayhead() {
  $("#waveform").style.setProperty("--played", stop.disabled ? 1 : playback.progress);
  if (!stop.disabled) requestAnimationFrame(followPlayhead);
}

async function speak() {
  const mine = (playback = new Playback());
  const [fields, asked] = [request(), performance.now()];
  let reading;
  const draw = () => {
    if (!reading) {
      $("#timing").replaceChildren(t("firstAudio", Math.round(performance.now() - asked)));
      $("#heard").hidden = false;
      reading = handler(() => showReading(fields.text))(); // after the first sound, not against it
    }
    $("#waveform").replaceChildren(...waveform(mine));
    $("#save-wav").disabled = !mine.isComplete;
  };
  $("#save-wav").disabled = true;
  stop.disabled = false;
  followPlayhead();
  try {
    await mine.play(fields, draw);
  } finally {
    if (playback === mine) stop.disabled = true;
  }
}

function copyAction() {
  // navigator.clipboard is missing over plain HTTP, which is how most reach Home Assistant.
  getSelection().selectAllChildren($("#action"));
  if (document.execCommand("copy")) notify(t("copied"));
}

form.onsubmit = handler(speak);
form.oninput = showAction;
text.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};
stop.onclick = stopPlayback;
fix.onclick = handler(() => correct(text.value.slice(text.selectionStart, text.selectionEnd)));
$("#copy").onclick = copyAction;
$("#save-wav").onclick = () => saveFile("speech.wav", playback.wav());

export async function refresh() {
  await offerVoices();
  showAction();
}
