"""Reads Wyoming frames. The library's own reader has no limits and hides what is wrong."""

import asyncio
import json
from typing import Any

from wyoming.event import Event

from hayakoe_wyoming.errors import HayakoeError

MAX_PART_BYTES = 1 << 20  # each of a frame's header, data and payload


class ProtocolError(HayakoeError):
    """The client broke the protocol or one of the server's limits."""

    code = "bad-request"


async def read_event(reader: asyncio.StreamReader) -> Event | None:
    """None at the end of the stream. The reader's own limit must be `MAX_PART_BYTES`."""
    try:
        line = await reader.readline()
    except ValueError:
        raise ProtocolError(f"A frame's header is over {MAX_PART_BYTES:,} bytes.") from None
    if not line:
        return None
    header = _json_object(line, "header")
    kind, data = header.get("type"), header.get("data") or {}
    if not isinstance(kind, str) or not isinstance(data, dict):
        raise ProtocolError("A frame's header needs a type, and its data must be an object.")
    data_length, payload_length = _length(header, "data_length"), _length(header, "payload_length")
    try:
        if data_length:
            data |= _json_object(await reader.readexactly(data_length), "data")
        return Event(kind, data, await reader.readexactly(payload_length) or None)
    except asyncio.IncompleteReadError:
        raise ProtocolError("The connection ended in the middle of a frame.") from None


def _json_object(content: bytes, part: str) -> dict[str, Any]:
    try:
        value = json.loads(content.decode())
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ProtocolError(f"A frame's {part} is not a JSON object in UTF-8.")
    return value


def _length(header: dict[str, Any], name: str) -> int:
    length = header.get(name) or 0
    if type(length) is not int or not 0 <= length <= MAX_PART_BYTES:
        raise ProtocolError(f"{name} must be a whole number from 0 to {MAX_PART_BYTES:,}.")
    return length
