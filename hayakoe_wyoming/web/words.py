"""The user's dictionary."""

import asyncio
import html
from dataclasses import replace
from typing import Any

from aiohttp import web

from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.text.accent import write_phrases
from hayakoe_wyoming.text.dictionary import Entry
from hayakoe_wyoming.text.dictionary.document import MAX_BYTES
from hayakoe_wyoming.text.dictionary.editing import delete_word, replace_word, save_words
from hayakoe_wyoming.text.dictionary.entry import DEFAULT_PRIORITY
from hayakoe_wyoming.text.dictionary.voicevox import export_words, import_words
from hayakoe_wyoming.text.tagger import likely_accent
from hayakoe_wyoming.web.messages import RequestError, read_body, read_fields, reply, take_text
from hayakoe_wyoming.web.speech import phrase_fields


class WordsApi:
    def __init__(self, engine: Engine) -> None:
        self._dictionary = engine.dictionary
        self._path = engine.setup.dictionary_path
        self._in_settings = {word.key for word in engine.setup.words}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/words", self._list),
            web.post("/api/words", self._save),
            web.delete("/api/words", self._delete),
            web.post("/api/words/preview", self._preview),
            web.post("/api/words/import", self._import),
            web.get("/api/words/export", self._export),
        ]

    async def _list(self, _: web.Request) -> web.Response:
        def listed() -> web.Response:
            words = [*map(self._fields, self._dictionary.entries())]
            return reply({"words": words, "problems": self._dictionary.problems()})

        return await asyncio.to_thread(listed)

    async def _save(self, request: web.Request) -> web.Response:
        fields = await read_fields(request)
        old, entry = take_text(fields, "replaces", ""), _entry(fields)
        if entry.key in self._in_settings:
            raise RequestError(f"{entry.surface!r} is set in the settings. Change it there.", 409)
        if old:
            await asyncio.to_thread(replace_word, self._path, old, entry)
        else:
            await asyncio.to_thread(save_words, self._path, [entry])
        return reply(self._fields(entry))

    async def _delete(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(delete_word, self._path, take_text({**request.query}, "surface"))
        return reply({})

    async def _preview(self, request: web.Request) -> web.Response:
        """The word as it would be saved, with markup that speaks it so."""
        fields = await read_fields(request)
        entry = await asyncio.to_thread(_accented, _entry(fields), fields.get("accents"))
        words = await asyncio.to_thread(self._dictionary.entries)
        saved = next((self._fields(word) for word in words if word.key == entry.key), None)
        surface = html.escape(entry.surface, quote=False)
        markup = f'<phoneme ph="{write_phrases(entry.phrases)}">{surface}</phoneme>'
        return reply(self._fields(entry) | {"markup": markup, "saved": saved})

    async def _import(self, request: web.Request) -> web.Response:
        export = await read_body(request, MAX_BYTES)
        imported = await asyncio.to_thread(import_words, self._path, export)
        return reply({"imported": len(imported.entries), "problems": imported.problems})

    async def _export(self, _: web.Request) -> web.Response:
        export = await asyncio.to_thread(lambda: export_words(self._dictionary.entries()))
        return web.Response(text=export, content_type="application/json")

    def _fields(self, entry: Entry) -> dict[str, Any]:
        return {
            "surface": entry.surface,
            "reading": entry.reading,
            "accent": entry.accent,
            "priority": entry.priority,
            "phrases": [*map(phrase_fields, entry.phrases)] if entry.has_accent else None,
            "is_editable": entry.key not in self._in_settings,
        }


def _entry(fields: dict[str, Any]) -> Entry:
    surface, reading = take_text(fields, "surface").strip(), take_text(fields, "reading").strip()
    return Entry(surface, reading, fields.get("accent"), fields.get("priority", DEFAULT_PRIORITY))


def _accented(entry: Entry, accents: object) -> Entry:
    """With an accent for each phrase: those given, or the entry's own, or else likely ones."""
    if accents is None:
        if entry.accent is not None or any(phrase.accent for phrase in entry.phrases):
            return entry
        accents = [min(likely_accent("".join(p.moras)), len(p.moras)) for p in entry.phrases]
    if not isinstance(accents, list) or len(accents) != len(entry.phrases):
        raise RequestError(f"accents must be a list of {len(entry.phrases)}, one for each phrase.")
    phrases = []
    for phrase, accent in zip(entry.phrases, accents, strict=True):
        if type(accent) is not int or not 0 <= accent <= len(phrase.moras):
            raise RequestError("An accent must be a whole number from 0 to its phrase's length.")
        phrases.append(replace(phrase, accent=accent))
    if len(phrases) > 1:
        return replace(entry, reading=write_phrases(phrases), accent=None)
    return replace(entry, reading=write_phrases([replace(phrases[0], accent=0)]), accent=accents[0])
