"""One request to speak, checked, with its text as far as it has arrived."""

import asyncio
from collections.abc import AsyncIterator

from wyoming.event import Event

from hayakoe_wyoming.engine.intake import check_length
from hayakoe_wyoming.engine.options import Speech
from hayakoe_wyoming.server.framing import ProtocolError


class Request:
    def __init__(self, event: Event, *, is_stream: bool) -> None:
        self.speech = _speech(event)
        self.is_stream = is_stream
        self._chunks: asyncio.Queue[str | None] = asyncio.Queue()  # bounded by the text's limit
        self.length = 0

    def add_text(self, event: Event) -> None:
        text = event.data.get("text")
        if not isinstance(text, str):
            raise ProtocolError(f"{event.type} needs text, as a string.")
        self.length += len(text)
        check_length(self.length)
        if text:
            self._chunks.put_nowait(text)

    def end(self) -> None:
        self._chunks.put_nowait(None)

    async def text(self) -> AsyncIterator[str]:
        while (chunk := await self._chunks.get()) is not None:
            yield chunk


def _speech(event: Event) -> Speech:
    voice = event.data.get("voice") or {}
    if isinstance(voice, dict):
        name, speaker = voice.get("name"), voice.get("speaker")
        if isinstance(name, str | None) and isinstance(speaker, str | None):
            return Speech(voice=name or None, speaker=speaker or None)
    raise ProtocolError("voice must be an object whose name and speaker are strings.")
