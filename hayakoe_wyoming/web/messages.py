"""JSON in and out. Every failure is answered in the shape of OpenAI's errors."""

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from hayakoe_wyoming.errors import DeviceError, DownloadError, HayakoeError

_LOGGER = logging.getLogger(__name__)

MAX_JSON_BYTES = 1 << 20
STALL_SECONDS = 60.0  # for a client that stops sending or reading


class RequestError(HayakoeError):
    """The HTTP request itself is at fault."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
        self.code = HTTPStatus(status).phrase.lower().replace(" ", "-")


class Slots:
    """Refuses, rather than queues, what is over the limit."""

    def __init__(self, limit: int, what: str) -> None:
        self._limit, self._what, self._taken = limit, what, 0

    @contextmanager
    def taken(self) -> Iterator[None]:
        if self._taken >= self._limit:
            raise RequestError(f"{self._limit} {self._what} are under way. Try again soon.", 429)
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1


async def read_body(request: web.Request, limit: int) -> bytes:
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await request.clone(client_max_size=limit).read()
    except web.HTTPRequestEntityTooLarge:
        raise RequestError(f"The request is over {limit:,} bytes.", 413) from None
    except TimeoutError:
        raise RequestError(f"The request took over {STALL_SECONDS:.0f} s to arrive.", 408) from None


async def read_fields(request: web.Request) -> dict[str, Any]:
    """A JSON object, in which null counts as left out."""
    try:
        fields = json.loads(await read_body(request, MAX_JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise RequestError(f"The request is not JSON in UTF-8: {error}.") from None
    if not isinstance(fields, dict):
        raise RequestError("The request must be a JSON object.")
    return {name: value for name, value in fields.items() if value is not None}


def take_text(fields: dict[str, Any], name: str, default: str | None = None) -> str:
    if not isinstance(text := fields.pop(name, default), str):
        raise RequestError(f"The request needs `{name}`, as a string.")
    return text


def to_json(value: object) -> bytes:
    """A request may hold lone surrogates, which cannot be sent back."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n"


def reply(value: object, status: int = 200) -> web.Response:
    return web.Response(body=to_json(value), status=status, content_type="application/json")


def described(error: Exception) -> tuple[dict[str, Any], int]:
    """The body and the status that tell of a failure."""
    if isinstance(error, web.HTTPException):
        error = RequestError(f"{error.reason}.", error.status)
    if isinstance(error, HayakoeError):
        usual = 503 if isinstance(error, DownloadError | DeviceError) else 400
        status = error.status if isinstance(error, RequestError) else usual
        message, code = str(error), error.code
    else:
        _LOGGER.error("An HTTP request failed with %s; --debug shows more", type(error).__name__)
        _LOGGER.debug("The failure", exc_info=error)
        status, message, code = 500, f"The server failed: {type(error).__name__}: {error}", "server"
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}, status


@web.middleware
async def explain_failures(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Exception as error:
        return reply(*described(error))
