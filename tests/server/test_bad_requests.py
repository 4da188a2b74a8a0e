import json

import pytest

from hayakoe_wyoming.engine.intake import MAX_CHARACTERS
from hayakoe_wyoming.server.framing import MAX_PART_BYTES
from tests.server.wire import SENTENCE, connected, frame, outline, replies, streamed
from tests.sound import rms

START, STOP = frame("synthesize-start"), frame("synthesize-stop")
HALF_THE_LIMIT = frame("synthesize-chunk", text=" " * (MAX_CHARACTERS // 2 + 1))


def header(**fields):
    return json.dumps({"type": "synthesize", **fields}).encode() + b"\n"


BAD_REQUESTS = {
    "not JSON": (b"GET / HTTP/1.1\r\n", "not a JSON object"),
    "not UTF-8": (b'{"type": "\xff"}\n', "not a JSON object"),
    "a list": (b"[]\n", "not a JSON object"),
    "deep nesting": (b"[" * 100_000 + b"\n", "not a JSON object"),
    "no type": (b"{}\n", "needs a type"),
    "data that is text": (header(data="x"), "must be an object"),
    "data that is not JSON": (header(data_length=2) + b"{{", "data is not a JSON object"),
    "a length in quotes": (header(data_length="1"), "data_length must be"),
    "a negative length": (header(payload_length=-1), "payload_length must be"),
    "a long header": (b"x" * (MAX_PART_BYTES + 1), "header is over"),
    "long data": (header(data_length=MAX_PART_BYTES + 1), "data_length must be"),
    "a long payload": (header(payload_length=MAX_PART_BYTES + 1), "payload_length must be"),
    "no text": (frame("synthesize"), "needs text"),
    "a number as text": (frame("synthesize", text=21.5), "needs text"),
    "a chunk without text": (START + frame("synthesize-chunk"), "needs text"),
    "a bare voice": (frame("synthesize", text="あ", voice="x"), "voice must be"),
    "a number as speaker": (frame("synthesize", text="あ", voice={"speaker": 1}), "voice must be"),
    "a chunk first": (frame("synthesize-chunk", text="あ"), "out of order"),
    "a stop first": (STOP, "out of order"),
    "two starts": (START + START, "out of order"),
}
BAD_SPEECH = {
    "long text": (frame("synthesize", text="あ" * (MAX_CHARACTERS + 1)), "bad-text", "100,000"),
    "a long stream": (START + HALF_THE_LIMIT * 2, "bad-text", "100,000"),
    "no such voice": (streamed("あ", voice={"name": "../x"}), "unknown-voice", "test-voice"),
    "no such style": (streamed("あ", voice={"speaker": "x"}), "unknown-voice", "Neutral"),
    "a lone surrogate": (
        header(data={"text": "あ", "voice": {"name": "x\ud83d"}}),
        "unknown-voice",
        "test-voice",
    ),
}
REFUSALS = {name: (sent, "bad-request", cause) for name, (sent, cause) in BAD_REQUESTS.items()}
REFUSALS |= BAD_SPEECH


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_the_cause_closes_and_leaves_the_next_request_alone(server, name):
    sent, code, cause = REFUSALS[name]
    with connected(server.uri) as client:
        [error] = client.send(sent).read()
    assert (error.type, error.data["code"]) == ("error", code)
    assert cause in error.data["text"]
    assert rms(server.say("はい。")) > 0.02


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (frame("synthesize", text=SENTENCE)[:-1], "middle of a frame"),
        (START + frame("synthesize-chunk", text="台所"), "before synthesize-stop"),
    ],
    ids=["frame", "stream"],
)
def test_a_request_that_is_cut_off_is_refused(server, sent, cause):
    assert cause in replies(server.uri, sent)[-1].data["text"]


def test_text_and_frames_at_their_limits_are_accepted(server):
    text = "はい。".ljust(MAX_CHARACTERS)
    events = replies(server.uri, frame("synthesize", bytes(MAX_PART_BYTES), text=text))
    assert outline(events) == ["audio-start", "audio-chunk", "audio-stop"]


def test_a_failure_after_some_audio_ends_in_an_error_and_not_in_a_stop(server):
    with connected(server.uri) as client:
        events = client.send(START, frame("synthesize-chunk", text=SENTENCE)).read("audio-chunk")
        later = frame("synthesize-chunk", text='<voice name="nobody">はい。</voice>')
        events += client.send(later, STOP).read()
    assert outline(events) == ["audio-start", "audio-chunk", "error"]


def test_the_error_arrives_although_the_client_keeps_sending(server):
    with connected(server.uri) as client:
        assert outline(client.send(b"x\n", bytes(4 << 20)).read()) == ["error"]


def test_spoken_text_stays_out_of_the_log(server):
    server.say("合言葉はひまわりです。")
    refused = replies(server.uri, frame("synthesize", text='<break time="ひまわり"/>ひまわり'))
    assert "ひまわり" in refused[-1].data["text"]
    replies(server.uri, "ひまわり\n".encode())
    replies(server.uri, streamed("ひまわり", voice={"name": "end-of-log"}))
    server.wait_for("end-of-log")
    assert "ひまわり" not in server.log
    assert "ヒマワリ" not in server.log
