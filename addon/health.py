"""The health check: exits with 0 if the server answers a ping, which it does only if it can speak.

It runs twice a minute, on a Raspberry Pi too, so it imports only the standard library.
"""

import json
import socket
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

_TIMEOUT_SECONDS = 20.0
_LOOPBACKS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def record_address(uri: str) -> None:
    """Flags or a settings file may move the server, and the check sees neither."""
    _address_file().write_text(uri, encoding="utf-8")


def problem(timeout: float = _TIMEOUT_SECONDS) -> str | None:
    try:
        uri = _address_file().read_text(encoding="utf-8")
        with _connect(uri, timeout) as connection, connection.makefile("rb") as replies:
            connection.sendall(b'{"type": "ping"}\n')
            header = json.loads(replies.readline())
            data = json.loads(replies.read(header.get("data_length", 0)) or "{}")
    except (OSError, ValueError) as error:
        return f"The server does not answer: {error}"
    return None if header["type"] == "pong" else str(data.get("text"))


def _address_file() -> Path:
    return Path(tempfile.gettempdir(), "hayakoe-wyoming.uri")


def _connect(uri: str, timeout: float) -> socket.socket:
    if uri.startswith("unix://"):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(timeout)
        connection.connect(uri.removeprefix("unix://"))
        return connection
    url = urlsplit(uri)
    host = url.hostname or ""
    return socket.create_connection((_LOOPBACKS.get(host, host), url.port or 0), timeout)


if __name__ == "__main__":
    sys.exit(problem())
