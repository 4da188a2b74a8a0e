"""Where the server listens: tcp://HOST:PORT, unix://PATH or stdio://."""

import asyncio
import os
import socket
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from hayakoe_wyoming.engine.threads import in_thread
from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.server.framing import MAX_PART_BYTES

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

STDIO = "stdio://"
_COPY_BYTES = 1 << 16


@asynccontextmanager
async def listening(uri: str, handler: Handler) -> AsyncIterator[str]:
    """Gives the address that was bound. Leaving stops new connections, not open ones."""
    path = Path(uri.removeprefix("unix://")) if uri.startswith("unix://") else None
    try:
        if path:
            _refuse_if_live(path)
            server = await asyncio.start_unix_server(handler, path, limit=MAX_PART_BYTES)
        else:
            server = await asyncio.start_server(handler, *_tcp_address(uri), limit=MAX_PART_BYTES)
            uri = f"{uri.rpartition(':')[0]}:{server.sockets[0].getsockname()[1]}"
    except OSError as error:
        raise SettingsError(f"Cannot listen on {uri}: {error.strerror or error}.") from error
    try:
        yield uri
    finally:
        server.close()
        if path:
            path.unlink(missing_ok=True)


async def serve_stdio(handler: Handler) -> None:
    """Through a socket pair, since asyncio cannot read or write a redirected file."""
    ours, theirs = socket.socketpair()
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray print must not corrupt the frames

    def copy_in() -> None:
        with suppress(OSError):
            while data := os.read(0, _COPY_BYTES):
                theirs.sendall(data)
            theirs.shutdown(socket.SHUT_WR)

    def copy_out() -> None:
        with suppress(OSError), theirs, output:
            while data := theirs.recv(_COPY_BYTES):
                output.write(data)
                output.flush()

    threading.Thread(target=copy_in, daemon=True).start()
    streams = await asyncio.open_connection(sock=ours, limit=MAX_PART_BYTES)
    await asyncio.gather(handler(*streams), in_thread(copy_out))


def _tcp_address(uri: str) -> tuple[str, int]:
    with suppress(ValueError):
        url = urlsplit(uri)
        if url.scheme == "tcp" and url.hostname and url.port is not None:
            return url.hostname, url.port
    raise SettingsError(f"uri must be tcp://HOST:PORT, unix://PATH or {STDIO}, not {uri!r}.")


def _refuse_if_live(path: Path) -> None:
    """asyncio would take the path from a server that is using it."""
    with socket.socket(socket.AF_UNIX) as probe:
        if probe.connect_ex(str(path)) == 0:
            raise OSError("another server is using it")
