// The voice and style that are chosen on the Try view.
import { call } from "./api.js";
import { $, h } from "./dom.js";
import { t } from "./language.js";

const { voice, manner } = $("#speak").elements;
let offers = [];
let hasChosen = false; // until then it follows the default, which changes as a download ends

export const chosenVoice = () => [voice.value, manner.value].filter(Boolean).join(":");

function offerStyles(wanted) {
  const choices = offers.find(({ name }) => name === voice.value).choices;
  const usual = h("option", { value: "" }, t("usualStyle"));
  manner.replaceChildren(usual, ...choices.map((choice) => new Option(choice, choice)));
  manner.value = choices.includes(wanted) ? wanted : "";
  manner.disabled = choices.length < 2;
}

export async function offerVoices() {
  offers = (await call("GET", "voices")).voices;
  const plain = offers.filter(({ name }) => !name.includes(":"));
  const isKept = hasChosen && plain.some(({ name }) => name === voice.value);
  const [name, style] = (isKept ? chosenVoice() : offers[0].name).split(":");
  voice.replaceChildren(...plain.map((offer) => new Option(offer.label, offer.name)));
  voice.value = name;
  offerStyles(style);
}

voice.oninput = manner.oninput = () => {
  hasChosen = true;
  offerStyles(manner.value);
};
