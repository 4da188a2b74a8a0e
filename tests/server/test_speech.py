import io
import socket

import numpy as np
import pytest
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong

from hayakoe_wyoming.voices.catalogue import BUILT_IN_VOICE
from tests.server.wire import (
    ANOTHER,
    SENTENCE,
    connected,
    frame,
    outline,
    read_events,
    replies,
    streamed,
)
from tests.serving import audio_of, flags, run, serving
from tests.sound import agreement_db, rms

SPEECH = ["audio-start", "audio-chunk", "audio-stop"]
STREAM = [*SPEECH, "synthesize-stopped"]


def is_same(one, other):
    return len(one.samples) == len(other.samples) and agreement_db(one.samples, other.samples) > 50


def test_describe_offers_styles_and_speakers_as_voices_with_the_default_first(server):
    [program] = Info.from_event(server.ask([Describe().event()], "info")[-1]).tts
    assert program.installed
    assert program.supports_synthesize_streaming
    voices = {voice.name: voice for voice in program.voices}
    assert program.voices[0].name == "test-voice"
    assert {BUILT_IN_VOICE, "seeded", "seeded:Happy", "seeded:second:Happy"} < set(voices)
    assert voices["seeded:Happy"].description == "seeded (Happy)"
    assert [s.name for s in voices["seeded"].speakers] == ["Neutral", "Happy", "first", "second"]
    for voice in program.voices:
        assert voice.installed
        assert voice.languages == ["ja", "ja-JP"]
        assert voice.attribution.name


def test_ping_is_echoed(server):
    assert Pong.from_event(server.ask([Ping("あ").event()], "pong")[0]).text == "あ"


def test_several_sentences_come_as_one_run_of_audio_in_one_format(server):
    events = replies(server.uri, frame("synthesize", text=SENTENCE + ANOTHER))
    assert outline(events) == SPEECH
    assert len({(e.data["rate"], e.data["width"], e.data["channels"]) for e in events[:-1]}) == 1
    assert audio_of(events).seconds > 1.5 * server.say(SENTENCE).seconds
    assert rms(audio_of(events)) > 0.02


@pytest.mark.parametrize("step", [1, 100])
def test_streamed_text_is_spoken_once_and_as_whole_text_is(server, step):
    events = replies(server.uri, streamed(SENTENCE + ANOTHER, step))
    assert outline(events) == STREAM
    assert is_same(audio_of(events), server.say(SENTENCE + ANOTHER))


def test_a_stream_without_chunks_speaks_its_whole_text(server):
    parts = frame("synthesize-start"), frame("synthesize", text=SENTENCE), frame("synthesize-stop")
    assert is_same(audio_of(replies(server.uri, *parts)), server.say(SENTENCE))


@pytest.mark.parametrize("text", [SENTENCE, "電気をつけました!"])
def test_a_finished_sentence_is_spoken_before_more_text_comes(server, text):
    with connected(server.uri) as client:
        client.send(frame("synthesize-start"), frame("synthesize-chunk", text=text))
        events = client.read("audio-chunk")
        while rms(audio_of(events)) < 0.02:
            events += client.read("audio-chunk")
        events += client.send(frame("synthesize-stop")).read("synthesize-stopped")
    assert outline(events) == STREAM


def test_a_style_is_chosen_by_voice_name_or_by_speaker(server):
    style = next(v.name for v in server.voices() if v.name.startswith("test-voice:"))
    by_name = server.say(SENTENCE, name=style)
    assert not is_same(by_name, server.say(SENTENCE))
    assert is_same(by_name, server.say(SENTENCE, name="test-voice", speaker=style.split(":")[1]))
    assert is_same(
        by_name, audio_of(replies(server.uri, streamed(SENTENCE, voice={"name": style})))
    )


def test_the_built_in_voice_speaks(server):
    assert rms(server.say(SENTENCE, name=BUILT_IN_VOICE)) > 0.02


@pytest.mark.parametrize("text", ["", " \n", "。…", "😀"])
def test_text_with_nothing_to_say_gives_brief_silence(server, text):
    events = replies(server.uri, frame("synthesize", text=text), streamed(text))
    assert outline(events) == SPEECH + STREAM
    assert not np.any(audio_of(events).samples)


def test_requests_sent_ahead_on_one_connection_are_answered_in_order(server):
    whole, stream = frame("synthesize", text="はい。"), streamed("はい。")
    unknown = frame("select-program", b"\n\0", name="other")
    events = replies(server.uri, *[stream, whole, unknown, whole] * 3)
    assert outline(events) == (STREAM + SPEECH + SPEECH) * 3


def test_a_unix_socket_replaces_a_stale_one_but_not_a_live_one(setup, tmp_path):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(tmp_path / "s"))
    arguments = *flags(setup), "--voice", BUILT_IN_VOICE, "--uri", f"unix://{tmp_path}/s"
    with serving(*arguments) as server:
        assert b"another server is using it" in run("serve", *arguments).stderr
        assert rms(server.say(SENTENCE)) > 0.02
        server.process.terminate()
        assert server.process.wait() == 0
    assert not (tmp_path / "s").exists()


def test_stdio_answers_all_of_its_input_and_exits(setup):
    requests = frame("describe") + streamed(SENTENCE) + frame("synthesize", text=ANOTHER)
    arguments = *flags(setup), "--voice", "test-voice", "--uri", "stdio://"
    result = run("serve", *arguments, input=requests)
    assert result.returncode == 0
    assert outline(read_events(io.BytesIO(result.stdout))) == ["info", *STREAM, *SPEECH]
