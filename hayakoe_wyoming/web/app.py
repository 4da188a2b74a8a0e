"""Puts the routes together and serves them."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.engine.threads import in_thread
from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.web.access import Access
from hayakoe_wyoming.web.messages import STALL_SECONDS, Slots, explain_failures
from hayakoe_wyoming.web.speech import SpeechApi
from hayakoe_wyoming.web.uploads import Uploads
from hayakoe_wyoming.web.voices import VoicesApi
from hayakoe_wyoming.web.words import WordsApi

_LOGGER = logging.getLogger(__name__)

MAX_REQUESTS = 32
_GRACE_SECONDS = 1.5  # aiohttp waits this long twice
_STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",  # the ingress path is a secret
    "Cache-Control": "no-cache",
}


@asynccontextmanager
async def running(engine: Engine, access: Access) -> AsyncIterator[str]:
    """Gives the URL that was bound."""
    uploads = Uploads(engine.library, Path(engine.setup.data_dir).expanduser() / "uploads")
    await in_thread(uploads.sweep)
    runner = web.AppRunner(
        _application(engine, access, uploads),
        access_log=None,
        auto_decompress=False,
        handler_cancellation=True,  # a client that leaves stops its work
        keepalive_timeout=STALL_SECONDS,
        shutdown_timeout=_GRACE_SECONDS,
    )
    await runner.setup()
    try:
        site = web.TCPSite(runner, access.host, access.port)
        try:
            await site.start()
        except OSError as error:
            cause = error.strerror or error
            raise SettingsError(f"Cannot listen on {site.name}: {cause}.") from error
        _LOGGER.info("The page is at %s", site.name)
        yield site.name
    finally:
        await runner.cleanup()


def _application(engine: Engine, access: Access, uploads: Uploads) -> web.Application:
    app = web.Application(middlewares=[explain_failures, _guard(access)])
    app.on_response_prepare.append(_add_headers)
    app.add_routes([web.get("/", _page), web.static("/static", _STATIC)])
    for api in (SpeechApi(engine), WordsApi(engine), VoicesApi(engine, uploads)):
        app.add_routes(api.routes())
    return app


def _guard(access: Access) -> Middleware:
    slots = Slots(MAX_REQUESTS, "requests")

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        access.check_client(request)
        route = request.match_info.route.resource
        if route and route.canonical in ("/", "/static"):  # they hold no data, and ask for a token
            return await handler(request)
        access.check_api_client(request)
        with slots.taken():
            return await handler(request)

    return guard


async def _page(_: web.Request) -> web.FileResponse:
    return web.FileResponse(_STATIC / "index.html")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
