"""Speech, its timings and its reading."""

import asyncio
import logging
import socket
import struct
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import asdict
from typing import Any

from aiohttp import web

from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.engine.options import SPEECH_OPTIONS, checked_speech
from hayakoe_wyoming.engine.result import Audio
from hayakoe_wyoming.engine.threads import in_thread
from hayakoe_wyoming.text.accent import write_notation
from hayakoe_wyoming.text.utterance import AccentPhrase, Utterance
from hayakoe_wyoming.web.formats import JSON_LINES, OPENAI_FORMATS, Format
from hayakoe_wyoming.web.messages import (
    STALL_SECONDS,
    RequestError,
    Slots,
    described,
    read_fields,
    reply,
    take_text,
)

_LOGGER = logging.getLogger(__name__)

MAX_SPEECHES = 16
MAX_READ_CHARACTERS = 10_000  # a reading cannot be stopped halfway
_WRITE_BYTES = 1 << 16
_OPENAI_VOICES = (
    *("alloy", "ash", "ballad", "cedar", "coral", "echo", "fable"),
    *("marin", "nova", "onyx", "sage", "shimmer", "verse"),
)


class SpeechApi:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._slots = Slots(MAX_SPEECHES, "speeches")

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/audio/speech", self._openai_speech),
            web.post("/api/speech", self._speech),
            web.post("/api/timings", self._timings),
            web.post("/api/reading", self._reading),
        ]

    async def _openai_speech(self, request: web.Request) -> web.StreamResponse:
        fields = await read_fields(request)
        text, name = take_text(fields, "input"), take_text(fields, "response_format", "mp3")
        if not (form := OPENAI_FORMATS.get(name)):
            known = ", ".join(OPENAI_FORMATS)
            raise RequestError(f"response_format must be one of {known}, not {name[:40]!r}.")
        if take_text(fields, "stream_format", "audio") != "audio":
            raise RequestError("stream_format must be audio.")
        # Clients send `model` and much else that means nothing here.
        speech = {name: value for name, value in fields.items() if name in SPEECH_OPTIONS}
        speech["voice"] = await self._our_voice(speech.get("voice"))
        return await self._stream(request, text, {"sample_rate": form.sample_rate} | speech, form)

    async def _our_voice(self, voice: Any) -> Any:
        """OpenAI's own names mean the default voice, unless a voice or preset here has one."""
        name = voice.get("id", voice) if isinstance(voice, dict) else voice
        if name in _OPENAI_VOICES:
            offers = await in_thread(self._engine.voices)
            return name if any(offer.name == name for offer in offers) else None
        return name

    async def _speech(self, request: web.Request) -> web.StreamResponse:
        fields = await read_fields(request)
        return await self._stream(request, take_text(fields, "text"), fields, JSON_LINES)

    async def _timings(self, request: web.Request) -> web.Response:
        fields = await read_fields(request)
        seconds, sentences = 0.0, []
        async with self._speaking(take_text(fields, "text"), fields) as chunks:
            async for chunk in chunks:
                seconds += chunk.seconds
                sentences += [*map(asdict, chunk.sentences)]
        return reply({"seconds": seconds, "sentences": sentences})

    async def _reading(self, request: web.Request) -> web.Response:
        text = take_text(await read_fields(request), "text")
        if len(text) > MAX_READ_CHARACTERS:
            raise RequestError(f"The text is over {MAX_READ_CHARACTERS:,} characters.")
        utterances = await asyncio.to_thread(self._engine.read, text)
        return reply({"sentences": [*map(_sentence_fields, utterances)]})

    @asynccontextmanager
    async def _speaking(
        self, text: str, speech: dict[str, Any]
    ) -> AsyncIterator[AsyncIterator[Audio]]:
        with self._slots.taken():
            async with aclosing(self._engine.astream(text, **checked_speech(speech))) as chunks:
                yield chunks

    async def _stream(
        self, request: web.Request, text: str, speech: dict[str, Any], form: Format
    ) -> web.StreamResponse:
        headers = {"Content-Type": form.content_type, "X-Accel-Buffering": "no"}
        response = web.StreamResponse(headers=headers)
        try:
            async with self._speaking(text, speech) as chunks:
                first = await anext(chunks)  # until now, a failure can have a status of its own
                await _send(
                    request, response, form.encode(first.sample_rate, _chain(first, chunks))
                )
        except (ConnectionError, TimeoutError):
            _LOGGER.debug("A client left or stopped reading")
            _reset(request)
        except Exception as error:
            if not response.prepared:
                raise
            # Only the code, as a message may quote the text.
            _LOGGER.info("Speech over HTTP was cut short: %s", described(error)[0]["error"]["code"])
            _reset(request)
        return response


def phrase_fields(phrase: AccentPhrase) -> dict[str, Any]:
    return asdict(phrase) | {"tones": phrase.tones}


def _sentence_fields(utterance: Utterance) -> dict[str, Any]:
    return {
        "kana": utterance.kana,
        "notation": write_notation(utterance),
        "words": [{"surface": word.surface, "kana": word.kana} for word in utterance.words],
        "phrases": [*map(phrase_fields, utterance.phrases)],
    }


async def _chain(first: Audio, rest: AsyncIterator[Audio]) -> AsyncGenerator[Audio, None]:
    yield first
    async for chunk in rest:
        yield chunk


async def _send(
    request: web.Request, response: web.StreamResponse, pieces: AsyncGenerator[bytes, None]
) -> None:
    # By default the kernel would take a minute of unread audio.
    _set_socket_option(request, socket.SO_SNDBUF, _WRITE_BYTES)
    await response.prepare(request)
    async with aclosing(pieces):
        async for piece in pieces:
            for start in range(0, len(piece), _WRITE_BYTES):
                async with asyncio.timeout(STALL_SECONDS):
                    await response.write(piece[start : start + _WRITE_BYTES])


def _reset(request: web.Request) -> None:
    """To a client or proxy that speaks HTTP/1.0, an orderly close would look like the end."""
    _set_socket_option(request, socket.SO_LINGER, struct.pack("ii", 1, 0))
    if request.transport:
        request.transport.abort()


def _set_socket_option(request: web.Request, option: int, value: int | bytes) -> None:
    if request.transport and not request.transport.is_closing():
        request.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, option, value)
