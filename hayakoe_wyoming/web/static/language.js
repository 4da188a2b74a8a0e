import { STRINGS } from "./strings.js";

const LANGUAGES = ["en", "ja"];
const CHOICE = "hayakoe-language";

const wanted = [localStorage.getItem(CHOICE) ?? "", ...navigator.languages];
let language = wanted.map((tag) => tag.slice(0, 2)).find((tag) => LANGUAGES.includes(tag)) ?? "en";

export function translated(key, value) {
  return STRINGS[key][LANGUAGES.indexOf(language)].replace("{}", () => value);
}

/** A text that follows the language switch. */
export function t(key, value = "") {
  const span = document.createElement("span");
  Object.assign(span.dataset, { t: key, value });
  span.textContent = translated(key, value);
  return span;
}

export function translatePage() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-t]")) {
    element.textContent = translated(element.dataset.t, element.dataset.value);
  }
}

export function switchLanguage() {
  language = LANGUAGES.find((other) => other !== language);
  localStorage.setItem(CHOICE, language);
  translatePage();
}
