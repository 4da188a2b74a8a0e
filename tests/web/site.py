"""The page and Wyoming on one engine, and a proxy that acts as Home Assistant's ingress."""

import asyncio
import socket
import threading
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp
import httpx2
from aiohttp import web

from hayakoe_wyoming import Engine
from hayakoe_wyoming.server.server import WyomingServer
from hayakoe_wyoming.web.app import running
from tests.serving import PATIENCE

PREFIX = "/api/hassio_ingress/a1b2c3/"
_NOT_PASSED_ON = ("content-length", "transfer-encoding", "content-encoding")


@dataclass
class Site:
    engine: Engine
    url: str
    wyoming: str
    proxy_port: int
    http: httpx2.Client

    def post(self, path, **fields):
        return self.http.post(path, json=fields)

    def voice(self, name):
        voices = self.http.get("/api/status").json()["voices"]
        return next((voice for voice in voices if voice["name"] == name), {})

    def raw(self, path, body, *headers, length=None, version="1.1"):
        """A socket on which a POST has been sent."""
        client = socket.socket()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 14)
        client.settimeout(PATIENCE)
        client.connect(("127.0.0.1", urlsplit(self.url).port))
        size = f"Content-Length: {length or len(body)}"
        lines = [f"POST {path} HTTP/{version}", "Host: localhost", size, *headers, "", ""]
        client.sendall("\r\n".join(lines).encode() + body)
        return client


def refusal(response):
    return response.status_code, response.json()["error"]["message"]


@asynccontextmanager
async def _ingress(target):
    async def forward(request):
        url, body = target + "/" + request.raw_path.removeprefix(PREFIX), request.content
        headers = _passed_on(request.headers) | {"X-Ingress-Path": PREFIX.rstrip("/")}
        body = body if request.method == "POST" else None
        async with aiohttp.request(request.method, url, headers=headers, data=body) as answer:
            response = web.StreamResponse(status=answer.status, headers=_passed_on(answer.headers))
            await response.prepare(request)
            async for data in answer.content.iter_any():
                await response.write(data)
            return response

    app = web.Application()
    app.router.add_route("*", PREFIX + "{rest:.*}", forward)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    await (site := web.TCPSite(runner, "127.0.0.1", 0)).start()
    yield site.port
    await runner.cleanup()


def _passed_on(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _NOT_PASSED_ON}


@contextmanager
def served(engine, access):
    @asynccontextmanager
    async def everything():
        async with (
            WyomingServer(engine).running("tcp://127.0.0.1:0") as wyoming,
            running(engine, access) as url,
            _ingress(url) as proxy_port,
        ):
            yield url, wyoming, proxy_port

    def on_loop(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result(PATIENCE)

    engine.start_serving()
    loop, servers = asyncio.new_event_loop(), everything()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    url, *others = on_loop(servers.__aenter__())
    try:
        with httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False) as http:
            yield Site(engine, url, *others, http)
    finally:
        on_loop(servers.__aexit__(None, None, None))
        loop.call_soon_threadsafe(loop.stop)
