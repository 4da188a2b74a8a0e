// Home Assistant passes on nothing but the voice, so the speed travels as markup.
export function markedUp(text, speed) {
  return speed === 1 ? text : `<prosody rate='${speed}'>${text}</prosody>`;
}

/** A YAML string that Home Assistant does not take for a template. */
function quoted(text) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text.replace(/\{(?=[{%#])/g, "{{ '{' }}"))
    .replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

export function speakAction({ text, voice }) {
  return `action: tts.speak
target:
  entity_id: tts.hayakoe
data:
  media_player_entity_id: media_player.your_speaker
  message: ${quoted(text)}
  options:
    voice: ${quoted(voice)}
`;
}
