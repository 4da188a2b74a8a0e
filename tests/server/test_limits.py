"""Clients that hold on or leave, and an engine that fails. The server runs in this process."""

import tempfile
import threading
import time
from contextlib import ExitStack

import pytest

from addon import health
from hayakoe_wyoming import Engine
from hayakoe_wyoming.backends.open_jtalk.voice import OpenJTalkVoice
from hayakoe_wyoming.engine import engine as engine_module
from hayakoe_wyoming.engine.threads import run_in_background
from hayakoe_wyoming.server import connection
from hayakoe_wyoming.server import server as server_module
from hayakoe_wyoming.server.server import MAX_CONNECTIONS, WyomingServer
from tests.server.wire import LONG, SENTENCE, connected, frame, outline, replies
from tests.serving import eventually

SPEECH = ["audio-start", "audio-chunk", "audio-stop"]
SHORT, PING = frame("synthesize", text="はい。"), frame("ping")


@pytest.fixture(scope="module")
def engine(setup):
    """One backend is enough here."""
    with Engine(setup) as engine:
        yield engine


@pytest.fixture
def uri(engine):
    async def serve():
        async with WyomingServer(engine).running("tcp://127.0.0.1:0") as uri:
            yield uri

    yield from run_in_background(serve())


def is_resting():
    before = time.process_time()
    time.sleep(0.3)
    return time.process_time() - before < 0.005


def test_an_idle_connection_is_told_why_it_is_closed(uri, monkeypatch):
    monkeypatch.setattr(connection, "IDLE_SECONDS", 0.2)
    for sent in (b"", b'{"type":', frame("synthesize-start")):
        with connected(uri) as client:
            [error] = client.send(sent).read()
        assert "Nothing was sent or read" in error.data["text"]


def test_activity_keeps_a_connection_open_past_the_idle_time(uri, monkeypatch):
    monkeypatch.setattr(connection, "IDLE_SECONDS", 1.0)
    with connected(uri) as client:
        for _ in range(12):
            assert outline(client.send(PING).read("pong")) == ["pong"]
            time.sleep(0.1)


def test_at_the_limit_the_longest_idle_connection_makes_room(uri):
    with ExitStack() as stack:
        clients = [stack.enter_context(connected(uri)) for _ in range(MAX_CONNECTIONS)]
        assert outline(replies(uri, SHORT)) == SPEECH
        assert "its limit" in clients[0].read()[0].data["text"]
        assert outline(clients[1].send(PING).read("pong")) == ["pong"]


def test_at_the_limit_a_newcomer_does_not_displace_speech(uri, monkeypatch):
    monkeypatch.setattr(server_module, "MAX_CONNECTIONS", 1)
    with connected(uri) as first:
        first.send(frame("synthesize-start"), frame("synthesize-chunk", text=SENTENCE))
        events = first.read("audio-chunk")
        assert outline(replies(uri, SHORT)) == ["error"]
        assert outline(events + first.send(frame("synthesize-stop")).read("audio-stop")) == SPEECH


@pytest.mark.parametrize("leaves", [False, True], ids=["stops reading", "leaves"])
def test_work_stops_for_a_client_that_takes_no_audio(uri, engine, monkeypatch, leaves):
    spoken, astream = [], engine.astream

    async def counted(text, **speech):
        chunks = astream(text, **speech)
        try:
            async for chunk in chunks:
                spoken.extend(chunk.sentences)
                yield chunk
        finally:
            await chunks.aclose()

    monkeypatch.setattr(engine, "astream", counted)
    with connected(uri) as client:
        client.send(frame("synthesize", text=LONG)).read("audio-chunk")
        if leaves:
            client.close()
        eventually(is_resting)
        assert 0 < len(spoken) < 50
        assert outline(replies(uri, SHORT)) == SPEECH


@pytest.mark.parametrize("failure", [MemoryError, BrokenPipeError])
def test_an_unforeseen_failure_is_reported_and_affects_no_other_request(
    uri, monkeypatch, caplog, failure
):
    def fail(*_):
        raise failure("ひまわり")

    request = frame("synthesize", text=SENTENCE, voice={"name": "open-jtalk-mei"})
    with monkeypatch.context() as patch:
        patch.setattr(OpenJTalkVoice, "render", fail)
        [error] = replies(uri, request)
    assert error.data["code"] == "server"
    assert failure.__name__ in caplog.text
    assert "ひまわり" not in caplog.text
    assert outline(replies(uri, request)) == SPEECH


def test_the_health_check_fails_while_a_worker_is_stuck(uri, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    health.record_address(uri)
    release, original = threading.Event(), OpenJTalkVoice.render
    monkeypatch.setattr(OpenJTalkVoice, "render", lambda *a: release.wait() and original(*a))
    monkeypatch.setattr(engine_module, "_STUCK_SECONDS", 0.1)
    with connected(uri) as client:
        client.send(frame("synthesize", text=SENTENCE, voice={"name": "open-jtalk-mei"}))
        try:
            assert "dead or stuck" in eventually(health.problem)
        finally:
            release.set()
        assert outline(client.read("audio-stop")) == SPEECH
    eventually(lambda: health.problem() is None)
