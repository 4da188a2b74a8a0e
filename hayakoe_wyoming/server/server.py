"""Admits clients, and lets their speech finish at shutdown."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.server.connection import Connection
from hayakoe_wyoming.server.endpoints import listening

_LOGGER = logging.getLogger(__name__)

MAX_CONNECTIONS = 64
GRACE_SECONDS = 4.0
_POLL_SECONDS = 0.05


class WyomingServer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._connections: set[Connection] = set()

    @asynccontextmanager
    async def running(self, uri: str) -> AsyncIterator[str]:
        """Gives the address that was bound."""
        try:
            async with listening(uri, self.handle) as bound:
                _LOGGER.info("Listening on %s", bound)
                yield bound
        finally:
            await self.drain()

    async def handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = Connection(self._engine, reader, writer)
        admitted = [other for other in self._connections if not other.is_interrupted]
        if len(admitted) >= MAX_CONNECTIONS:
            # Clients that only hold a connection open must not lock out one that wants speech.
            idle = [other for other in admitted if not other.is_busy]
            loser = min(idle, key=lambda other: other.last_active, default=connection)
            loser.interrupt(f"The server has {MAX_CONNECTIONS} connections, which is its limit.")
        self._connections.add(connection)
        try:
            await connection.run()
        finally:
            self._connections.remove(connection)

    async def drain(self) -> None:
        deadline = monotonic() + GRACE_SECONDS
        while self._connections:
            for connection in self._connections:
                if not connection.is_busy or monotonic() > deadline:
                    connection.interrupt("The server is shutting down.")
            await asyncio.sleep(_POLL_SECONDS)
