"""A blocking client that sends any bytes, and reads with the Wyoming library."""

import io
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

from wyoming.event import Event, read_event, write_event

from tests.serving import PATIENCE

SENTENCE = "台所の電気をつけました。"
ANOTHER = "明日は晴れるでしょう。"
LONG = "".join(f"これは{number}番目のお知らせです。" for number in range(300))


def frame(kind, payload=None, **data):
    written = io.BytesIO()
    write_event(Event(kind, data, payload), written)
    return written.getvalue()


def streamed(text, step=3, **data):
    """As Home Assistant sends it: the pieces, and then the whole text again."""
    pieces = [text[start : start + step] for start in range(0, len(text), step)]
    return b"".join(
        [
            frame("synthesize-start", **data),
            *(frame("synthesize-chunk", text=piece) for piece in pieces),
            frame("synthesize", text=text, **data),
            frame("synthesize-stop"),
        ]
    )


def read_events(file, until=None):
    events = []
    while event := read_event(file):
        events.append(event)
        if event.type == until:
            break
    return events


def outline(events):
    """The types, with each run of audio chunks as one."""
    kinds = [event.type for event in events]
    return [k for i, k in enumerate(kinds) if k != "audio-chunk" or kinds[i - 1 : i] != [k]]


class Client:
    def __init__(self, connection):
        self.socket, self._file = connection, connection.makefile("rb")

    def send(self, *frames):
        self.socket.sendall(b"".join(frames))
        return self

    def finish_sending(self):
        self.socket.shutdown(socket.SHUT_WR)
        return self

    def read(self, until=None):
        """Up to that event, or else until the server closes the connection."""
        return read_events(self._file, until)

    def close(self):
        self._file.close()
        self.socket.close()


@contextmanager
def connected(uri):
    url = urlsplit(uri)
    client = Client(socket.create_connection((url.hostname, url.port), PATIENCE))
    try:
        yield client
    finally:
        client.close()


def replies(uri, *frames):
    with connected(uri) as client:
        return client.send(*frames).finish_sending().read()
