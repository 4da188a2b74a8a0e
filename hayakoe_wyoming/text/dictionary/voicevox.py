"""The JSON in which VOICEVOX and AivisSpeech export their user dictionaries."""

import json
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hayakoe_wyoming.errors import DictionaryError
from hayakoe_wyoming.text.accent import write_phrases
from hayakoe_wyoming.text.dictionary.document import MAX_BYTES
from hayakoe_wyoming.text.dictionary.editing import save_words
from hayakoe_wyoming.text.dictionary.entry import DEFAULT_PRIORITY, Entry
from hayakoe_wyoming.text.tagger import likely_accent

_PROPER_NOUN = {
    "context_id": 1348,
    "part_of_speech": "名詞",
    "part_of_speech_detail_1": "固有名詞",
    "part_of_speech_detail_2": "一般",
    "part_of_speech_detail_3": "*",
    "inflectional_type": "*",
    "inflectional_form": "*",
    "stem": "*",
    "accent_associative_rule": "*",
}


@dataclass(frozen=True)
class Imported:
    entries: list[Entry]
    problems: list[str]  # one for each word that was left out


def import_words(path: Path, export: bytes) -> Imported:
    """Save an export's words to the dictionary file, each in place of any with its surface."""
    if len(export) > MAX_BYTES:
        raise DictionaryError(f"the export is larger than {MAX_BYTES // 10**6} MB")
    try:
        words = json.loads(export)
    except (ValueError, RecursionError) as error:
        raise DictionaryError(f"the export is not JSON: {error}") from None
    if not isinstance(words, dict) or not all(isinstance(word, dict) for word in words.values()):
        raise DictionaryError("this JSON is not a VOICEVOX or AivisSpeech dictionary export")
    entries: dict[str, Entry] = {}
    problems = []
    for number, word in enumerate(words.values(), 1):
        try:
            entry = _entry(word)
        except DictionaryError as error:
            problems.append(f"word {number}: {error}")
            continue
        if entry.priority >= entries.get(entry.key, entry).priority:
            entries[entry.key] = entry
    save_words(path, entries.values())
    return Imported(list(entries.values()), problems)


def export_words(entries: Iterable[Entry]) -> str:
    """Words in VOICEVOX's format, which has room for one accent phrase each."""
    words = {}
    for entry in entries:
        moras = [mora for phrase in entry.phrases for mora in phrase.moras]
        kana = "".join(moras)
        words[str(uuid.uuid5(uuid.NAMESPACE_OID, entry.key))] = _PROPER_NOUN | {
            "surface": entry.surface,
            "priority": entry.priority,
            "yomi": kana,
            "pronunciation": kana,
            "accent_type": entry.phrases[0].accent if entry.has_accent else likely_accent(kana),
            "mora_count": len(moras),
        }
    return json.dumps(words, ensure_ascii=False, indent=2) + "\n"


def _entry(word: dict[str, Any]) -> Entry:
    # AivisSpeech gives lists, with an item for each accent phrase.
    readings, accents = _listed(word.get("pronunciation")), _listed(word.get("accent_type"))
    if len(readings) != len(accents):
        raise DictionaryError("each pronunciation needs one accent_type")
    priority = word.get("priority", DEFAULT_PRIORITY)
    parts = [
        Entry(word.get("surface", ""), *sound, priority)
        for sound in zip(readings, accents, strict=True)
    ]
    surface = parts[0].key  # both programs store letters full-width
    if len(parts) == 1:
        return replace(parts[0], surface=surface)
    return Entry(surface, write_phrases(part.phrases[0] for part in parts), None, priority)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) and value else [value]
