// The voice and style that are chosen on the Try view.
import { call } from "./api.js";
import { $, h } from "./dom.js";

const { voice, manner } = $("#speak").elements;
let offers = [];

export const chosenVoice = () => [voice.value, manner.value].filter(Boolean).join(":");

function offerStyles(wanted) {
  const choices = offers.find(({ name }) => name === voice.value).choices;
  const usual = h("option", { value: "" }, "—");
  manner.replaceChildren(usual, ...choices.map((choice) => new Option(choice, choice)));
  manner.value = choices.includes(wanted) ? wanted : "";
  manner.disabled = choices.length < 2;
}

export async function offerVoices() {
  offers = (await call("GET", "voices")).voices;
  const plain = offers.filter(({ name }) => !name.includes(":"));
  const isStillThere = plain.some(({ name }) => name === voice.value);
  const [name, style] = (isStillThere ? chosenVoice() : offers[0].name).split(":");
  voice.replaceChildren(...plain.map((offer) => new Option(offer.label, offer.name)));
  voice.value = name;
  offerStyles(style);
}

voice.addEventListener("input", () => offerStyles(manner.value));
