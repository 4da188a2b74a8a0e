"""Voices, and the state of the host."""

import math
from dataclasses import asdict
from typing import Any

from aiohttp import web

from hayakoe_wyoming.backends.host import available_memory, peak_memory, usable_cores
from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.engine.threads import in_thread
from hayakoe_wyoming.errors import UnknownVoiceError
from hayakoe_wyoming.web.messages import read_fields, reply, take_text
from hayakoe_wyoming.web.uploads import Uploads


class VoicesApi:
    def __init__(self, engine: Engine, uploads: Uploads) -> None:
        self._engine, self._uploads = engine, uploads

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/voices", self._list),
            web.post("/api/voices", self._upload),
            web.delete("/api/voices", self._remove),
            web.post("/api/voices/download", self._download),
            web.get("/api/status", self._status),
        ]

    async def _list(self, _: web.Request) -> web.Response:
        return reply({"voices": [*map(asdict, await in_thread(self._engine.voices))]})

    async def _upload(self, request: web.Request) -> web.Response:
        voice = await self._uploads.receive(request, request.query.get("name", ""))
        return reply({"name": voice.name, "label": voice.label}, 201)

    async def _remove(self, request: web.Request) -> web.Response:
        name = take_text({**request.query}, "name")

        def remove() -> None:
            downloads = [voice.name for voice in self._engine.status().voices if voice.download]
            try:
                self._engine.remove_voice(name)
            except UnknownVoiceError:
                if name not in downloads:  # ending one is a success, though nothing is on disk
                    raise

        await in_thread(remove)
        return reply({})

    async def _download(self, request: web.Request) -> web.Response:
        name = take_text(await read_fields(request), "name")
        # Any other name would be tried again for ever.
        if all(voice.name != name for voice in (await in_thread(self._engine.status)).voices):
            raise UnknownVoiceError(f"The catalogue has no voice {name[:80]!r}.")
        self._engine.fetch_in_background(name)
        return reply({}, 202)

    async def _status(self, _: web.Request) -> web.Response:
        return reply(await in_thread(lambda: _host() | asdict(self._engine.status())))


def _host() -> dict[str, Any]:
    available = available_memory()
    return {
        "cores": usable_cores(),
        "peak_memory_bytes": peak_memory(),
        "available_memory_bytes": available if math.isfinite(available) else None,
    }
