"""The `serve` command."""

import asyncio
import signal
from argparse import Namespace
from collections.abc import Callable
from contextlib import AsyncExitStack, nullcontext, suppress

from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.server.endpoints import STDIO, serve_stdio
from hayakoe_wyoming.server.mdns import announced
from hayakoe_wyoming.server.server import WyomingServer
from hayakoe_wyoming.settings import Settings

_FLUSH_SECONDS = 1.0


def run(arguments: Namespace, settings: Settings) -> None:
    """Run the Wyoming server."""
    asyncio.run(_serve_with_page(Engine(settings.setup), settings, arguments.when_listening))


async def _serve_with_page(
    engine: Engine, settings: Settings, when_listening: Callable[[str], None]
) -> None:
    async with AsyncExitStack() as stack:
        if settings.http:
            from hayakoe_wyoming.web import access, app  # aiohttp is slow to import

            allowed = access.Access.checked(
                settings.http, settings.http_token, settings.http_ingress
            )
            await stack.enter_async_context(app.running(engine, allowed))
        await _serve(engine, settings, when_listening)


async def _serve(engine: Engine, settings: Settings, when_listening: Callable[[str], None]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    server = WyomingServer(engine)
    if settings.uri == STDIO:
        engine.start_serving()
        client = asyncio.create_task(serve_stdio(server.handle))
        client.add_done_callback(lambda _: stop.set())
        await stop.wait()
        await server.drain()
        with suppress(TimeoutError):
            await asyncio.wait_for(client, _FLUSH_SECONDS)
        return
    async with (
        server.running(settings.uri) as uri,
        announced(uri) if settings.zeroconf else nullcontext(),
    ):
        engine.start_serving()
        when_listening(uri)
        await stop.wait()
