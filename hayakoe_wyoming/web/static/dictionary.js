import { call, request, withQuery } from "./api.js";
import { $, button, fill, h, handler, notify, saveFile } from "./dom.js";
import { editWord } from "./editor.js";
import { t, translated } from "./language.js";
import { pitchLine } from "./pitch.js";

const MOST_SHOWN = 100;
const MOST_PROBLEMS = 5;
let words = [];

/** Either width, either case and either kana match. */
function folded(text) {
  const katakana = (hiragana) => String.fromCharCode(hiragana.charCodeAt(0) + 0x60);
  return text.normalize("NFKC").toLowerCase().trim().replace(/[ぁ-ゖ]/g, katakana);
}

async function edit(surface) {
  if (await editWord({ surface })) await refresh();
}

async function remove(surface) {
  if (!confirm(translated("confirmDelete", surface))) return;
  await call("DELETE", withQuery("words", { surface }));
  notify(t("deleted", surface), t("cacheReminder"));
  await refresh();
}

function row({ surface, reading, phrases, is_editable: isEditable }) {
  const actions = [
    button("edit", `edit ${surface}`, () => edit(surface)),
    button("delete", `delete ${surface}`, () => remove(surface)),
  ];
  const sound = phrases ? pitchLine(phrases) : h("span", {}, reading);
  return h("li", {},
    h("div.entry", { lang: "ja" }, h("strong", {}, surface), sound),
    h("div.row", {}, isEditable ? actions : h("small", {}, t("inSettings"))),
  );
}

function showWords() {
  const sought = folded($("#search").value);
  const found = words.filter((word) => folded(`${word.surface} ${word.reading}`).includes(sought));
  const shown = found.slice(-MOST_SHOWN).reverse();
  fill($("#words"), shown.map(row));
  const count = words.length ? t("wordCount", `${shown.length} / ${words.length}`) : t("noWords");
  $("#word-count").replaceChildren(count);
}

async function importWords({ target }) {
  const [file] = target.files;
  target.value = "";
  const { imported, problems } = await call("POST", "words/import", file);
  const leftOut = problems.length ? [t("leftOut", problems.length)] : [];
  notify(t("imported", imported), ...leftOut, ...problems.slice(0, MOST_PROBLEMS));
  await refresh();
}

$("#search").oninput = showWords;
$("#add-word").onclick = handler(() => edit(""));
$("#import").onclick = () => $("#import-file").click();
$("#import-file").onchange = handler(importWords);
$("#export").onclick = handler(async () => {
  saveFile("dictionary.json", await (await request("GET", "words/export")).blob());
});

export async function refresh() {
  const dictionary = await call("GET", "words");
  words = dictionary.words;
  const problems = dictionary.problems.slice(0, MOST_PROBLEMS);
  fill($("#word-problems"), problems.map((problem) => h("li", {}, problem)));
  showWords();
}
