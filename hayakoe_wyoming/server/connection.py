"""One client. Its events are read while it is spoken to, and every failure is told to it."""

import asyncio
import io
import logging
import socket
from contextlib import aclosing, suppress
from itertools import islice
from time import monotonic

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, write_event
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from hayakoe_wyoming.audio.pcm import SAMPLE_BYTES
from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.engine.threads import in_thread
from hayakoe_wyoming.errors import HayakoeError, TextError
from hayakoe_wyoming.server.framing import ProtocolError, read_event
from hayakoe_wyoming.server.info import info_event
from hayakoe_wyoming.server.request import Request

_LOGGER = logging.getLogger(__name__)

IDLE_SECONDS = 300.0  # as long as a Home Assistant pipeline may take
_WAITING_REQUESTS = 4  # past these the client's events wait in its own socket
_CHUNK_BYTES = 8192
_CHUNKS_AT_ONCE = 4  # a CPU quota may stop us between two writes for longer than one chunk lasts
_SEND_BUFFER_BYTES = 64 << 10  # by default the kernel would take a minute of unread audio
_FAREWELL_SECONDS = 1.0


class ServerError(HayakoeError):
    """The server, and not the request, is why speech stops."""

    code = "server"


class Connection:
    def __init__(
        self, engine: Engine, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._engine, self._reader, self._writer = engine, reader, writer
        # Each write then waits until the kernel has it all, so none is lost by `abort`.
        writer.transport.set_write_buffer_limits(0)
        self._set_send_buffer(_SEND_BUFFER_BYTES)
        self._requests: asyncio.Queue[Request] = asyncio.Queue(_WAITING_REQUESTS)
        self._stream: Request | None = None
        self._verdict: asyncio.Future[HayakoeError] = asyncio.get_running_loop().create_future()
        self.last_active = monotonic()
        self.is_busy = False

    @property
    def is_interrupted(self) -> bool:
        return self._verdict.done()

    def interrupt(self, reason: str) -> None:
        if not self.is_interrupted:
            self._verdict.set_result(ServerError(reason))

    async def run(self) -> None:
        try:
            await self._converse()
        except HayakoeError as error:
            # The message of a markup error quotes the text.
            _LOGGER.info(
                "Ending a connection: %s", "bad text" if isinstance(error, TextError) else error
            )
            await self._refuse(error)
        except Exception as error:
            if isinstance(error, OSError) and self._writer.is_closing():
                _LOGGER.debug("A client left")
                return
            _LOGGER.error("Speech failed with %s; --debug shows more", type(error).__name__)
            _LOGGER.debug("The failure", exc_info=True)
            await self._refuse(ServerError(f"Speech failed: {type(error).__name__}: {error}"))
        finally:
            self._writer.transport.abort()

    async def _converse(self) -> None:
        """Until the first failure, or until a client that has stopped sending has all its audio."""
        tasks = [asyncio.create_task(part()) for part in (self._listen, self._speak, self._watch)]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self.is_busy = False

    async def _listen(self) -> None:
        while event := await read_event(self._reader):
            self.last_active = monotonic()
            await self._handle(event)
            await asyncio.sleep(0)  # reading from a full buffer never yields to other clients
        if self._stream:
            raise ProtocolError("The connection ended before synthesize-stop.")
        await self._requests.join()

    async def _handle(self, event: Event) -> None:
        match event.type, self._stream:
            case "describe", _:
                await self._send(await in_thread(lambda: info_event(self._engine.voices())))
            case "ping", _:
                if not self._engine.is_working():
                    raise ServerError("A synthesis worker is dead or stuck. Restart the server.")
                text = event.data.get("text")
                await self._send(Pong(_clean(text) if isinstance(text, str) else None).event())
            case "synthesize", None:
                request = Request(event, is_stream=False)
                request.add_text(event)
                request.end()
                await self._requests.put(request)
            case "synthesize-start", None:
                self._stream = Request(event, is_stream=True)
                await self._requests.put(self._stream)
            case "synthesize-chunk", Request() as stream:
                stream.add_text(event)
            case "synthesize", Request() as stream if not stream.length:
                stream.add_text(event)  # otherwise it only repeats the chunks, for old servers
            case "synthesize-stop", Request() as stream:
                stream.end()
                self._stream = None
            case "synthesize-start" | "synthesize-chunk" | "synthesize-stop", _:
                raise ProtocolError(
                    f"{event.type} is out of order: send synthesize-start, chunks, synthesize-stop."
                )

    async def _speak(self) -> None:
        while True:
            request = await self._requests.get()
            self.is_busy = True
            await self._send_speech(request)
            if request.is_stream:
                await self._send(SynthesizeStopped().event())
            self.is_busy = not self._requests.empty()
            self._requests.task_done()

    async def _send_speech(self, request: Request) -> None:
        is_first = True
        async with aclosing(self._engine.astream(request.text(), **request.speech)) as chunks:
            async for chunk in chunks:
                form = chunk.sample_rate, SAMPLE_BYTES, 1
                if is_first:
                    await self._send(AudioStart(*form).event())
                    is_first = False
                pcm = chunk.pcm()
                pieces = (pcm[at : at + _CHUNK_BYTES] for at in range(0, len(pcm), _CHUNK_BYTES))
                while batch := list(islice(pieces, _CHUNKS_AT_ONCE)):
                    await self._send(*(AudioChunk(*form, piece).event() for piece in batch))
        await self._send(AudioStop().event())

    async def _watch(self) -> None:
        while (left := self.last_active + IDLE_SECONDS - monotonic()) > 0:
            if (await asyncio.wait([self._verdict], timeout=left))[0]:
                raise self._verdict.result()
        raise ServerError(f"Nothing was sent or read for {IDLE_SECONDS:.0f} s.")

    async def _send(self, *events: Event) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        framed = io.BytesIO()
        for event in events:
            write_event(event, framed)
        self._writer.write(framed.getvalue())
        await self._writer.drain()
        self.last_active = monotonic()

    async def _refuse(self, error: HayakoeError) -> None:
        """Home Assistant would cache speech that merely stops, so the error must get through."""
        with suppress(OSError):
            self._set_send_buffer(4 * _SEND_BUFFER_BYTES)  # room for it behind unread audio
            async with asyncio.timeout(_FAREWELL_SECONDS):
                await self._send(Error(_clean(str(error)), error.code).event())
                self._writer.write_eof()
                # Closing over unread input would reset the connection and lose the event.
                while await self._reader.read(1 << 16):
                    await asyncio.sleep(0)

    def _set_send_buffer(self, size: int) -> None:
        self._writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, size)


def _clean(text: str) -> str:
    """JSON can carry lone surrogates, which cannot be sent back."""
    return text.encode(errors="replace").decode()
