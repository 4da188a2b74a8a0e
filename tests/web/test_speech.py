import base64
import io
import json

import httpx2
import numpy as np
import openai
import pytest
import soundfile

from hayakoe_wyoming.web import app, messages, speech
from tests.serving import eventually
from tests.sound import agreement_db
from tests.web.site import refusal

TEXT = "今日は晴れです。明日は雨です。"
BREAKS_LATE = "今日は晴れです。明日は雨です。" + "あ" * 64 + "<prosody rate='9'>です</prosody>"
ENDLESS = json.dumps({"input": "今日は晴れです。" * 5000, "response_format": "wav"}).encode()


@pytest.fixture
def speak(site):
    with openai.OpenAI(base_url=f"{site.url}/v1", api_key="unused", max_retries=0) as client:

        def speak(voice="alloy", text=TEXT, **options):
            create = client.audio.speech.create
            fixed = {"model": "tts-1", "extra_body": {"seed": 1}}
            return create(voice=voice, input=text, **fixed, **options).content

        yield speak


@pytest.fixture
def chunks_made(monkeypatch):
    """Watches an engine: for each speech, the chunks it has made and whether it has ended."""

    def watch(engine):
        speeches, astream = [], engine.astream

        async def watched(*arguments, **options):
            speeches.append(record := {"chunks": 0, "has_ended": False})
            try:
                async for chunk in (chunks := astream(*arguments, **options)):
                    record["chunks"] += 1
                    yield chunk
            finally:
                await chunks.aclose()
                record["has_ended"] = True

        monkeypatch.setattr(engine, "astream", watched)
        return speeches

    return watch


def test_openais_client_gets_mp3_by_default(site, speak):
    wanted = site.engine.synthesize(TEXT, seed=1).samples
    with soundfile.SoundFile(io.BytesIO(speak())) as file:
        assert (file.format, file.samplerate, file.channels) == ("MP3", 44100, 1)
        samples = file.read()
    delay = np.correlate(samples[:30000], wanted[:27000]).argmax()
    assert agreement_db(samples[delay : delay + len(wanted)], wanted) > 15


def test_wav_is_the_engines_speech(site, speak):
    samples, rate = soundfile.read(io.BytesIO(speak(response_format="wav", speed=1.5)))
    assert rate == 44100
    assert agreement_db(samples, site.engine.synthesize(TEXT, seed=1, speed=1.5).samples) > 60


def test_pcm_is_24_khz(site, speak):
    samples = np.frombuffer(speak({"id": "test-voice"}, response_format="pcm"), "<i2") / 32767
    wanted = site.engine.synthesize(TEXT, seed=1, sample_rate=24000).samples
    assert agreement_db(samples, wanted) > 60


@pytest.mark.parametrize("rate", [8000, 11111, 96000])
def test_mp3_takes_any_rate(site, rate):
    response = site.post("/v1/audio/speech", input="", sample_rate=rate, silence_after=1)
    assert soundfile.info(io.BytesIO(response.content)).duration == pytest.approx(1, abs=0.3)


def test_a_preset_may_take_one_of_openais_names(make_site):
    site = make_site(voices=["open-jtalk-mei"], presets={"nova": {"speed": 2}})
    fast, usual = (
        len(site.post("/v1/audio/speech", input=TEXT, voice=voice).content)
        for voice in ("nova", "alloy")
    )
    assert fast < 0.7 * usual


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"voice": "alloyy"}, "There is no voice 'alloyy'"),
        ({"voice": "test-voice:Bored"}, "no style or speaker 'Bored'"),
        ({"speed": 9}, "speed must be a number from 0.25 to 4"),
        ({"response_format": "opus"}, "one of mp3, wav, pcm"),
        ({"stream_format": "sse"}, "stream_format must be audio"),
        ({"text": "<prosody rate='9'>はい</prosody>"}, "keep it from 0.25 to 4"),
        ({"text": "あ" * 100_001}, "over 100,000 characters"),
    ],
)
def test_openais_client_is_told_the_cause(speak, options, cause):
    with pytest.raises(openai.BadRequestError) as caught:
        speak(**options)
    assert cause in caught.value.body["message"]
    assert caught.value.type == "invalid_request_error"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        ('{"text": "あ"}'.encode("shift_jis"), 400, "UTF-8"),
        (b"[]", 400, "a JSON object"),
        (b'{"text": 1}', 400, "`text`, as a string"),
        (b'{"text": "", "sped": 1}', 400, "Did you mean speed?"),
        (b'{"text": "", "speed": NaN}', 400, "speed must be"),
        (b'{"text": "", "voice": "\\ud800"}', 400, "no voice"),
        (b" " * (2 << 20), 413, "over 1,048,576 bytes"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_requests_are_explained(site, body, status, cause):
    got, message = refusal(site.http.post("/api/speech", content=body))
    assert got == status
    assert cause in message


def test_a_late_failure_does_not_look_like_success(site):
    with pytest.raises(httpx2.TransportError):
        site.post("/v1/audio/speech", input=BREAKS_LATE, silence_before=1)
    body = json.dumps({"input": BREAKS_LATE, "silence_before": 1}).encode()
    with site.raw("/v1/audio/speech", body, version="1.0") as old, pytest.raises(ConnectionError):
        old.makefile("rb").read()
    lines = site.post("/api/speech", text=BREAKS_LATE, silence_before=1).text.splitlines()
    assert "audio" in json.loads(lines[0])
    assert json.loads(lines[-1])["error"]["code"] == "bad-text"


def test_lines_carry_the_audio_and_the_timings(site):
    *lines, last = map(json.loads, site.post("/api/speech", text=TEXT, seed=1).text.splitlines())
    timings = site.post("/api/timings", text=TEXT, seed=1).json()
    pcm = b"".join(base64.b64decode(line["audio"]) for line in lines)
    assert last == {"done": True}
    assert len(pcm) / 2 / lines[0]["sample_rate"] == pytest.approx(timings["seconds"])
    assert [sentence for line in lines for sentence in line["sentences"]] == timings["sentences"]
    assert [phone["symbol"] for phone in timings["sentences"][0]["phones"][:2]] == ["ky", "o"]


def test_the_reading_has_words_and_pitch(site):
    [sentence] = site.post("/api/reading", text="箸です。").json()["sentences"]
    assert sentence["notation"] == "ハ'シデス。"
    assert sentence["words"][0] == {"surface": "箸", "kana": "ハシ"}
    assert sentence["phrases"][0]["tones"] == [1, 0, 0, 0]
    assert "over 10,000" in refusal(site.post("/api/reading", text="あ" * 10_001))[1]


def test_a_client_that_leaves_stops_the_work(site, chunks_made):
    speeches = chunks_made(site.engine)
    body = json.dumps({"text": "今日は晴れです。" * 5000}).encode()
    with site.raw("/api/timings", body):  # nothing is written, so no failed write tells of it
        eventually(lambda: speeches and speeches[0]["chunks"])
    eventually(lambda: speeches[0]["has_ended"])
    assert speeches[0]["chunks"] < 100


def test_a_client_that_stops_reading_stops_the_work(site, chunks_made, monkeypatch):
    monkeypatch.setattr(speech, "STALL_SECONDS", 0.5)
    speeches = chunks_made(site.engine)
    with site.raw("/v1/audio/speech", ENDLESS) as client:
        eventually(lambda: speeches and speeches[0]["has_ended"])
        with pytest.raises(ConnectionResetError):
            client.makefile("rb").read()
    assert speeches[0]["chunks"] < 30


def test_a_body_that_never_arrives_is_given_up(site, monkeypatch):
    monkeypatch.setattr(messages, "STALL_SECONDS", 0.1)
    with site.raw("/api/speech", b"{", length=100) as client:
        assert client.recv(12) == b"HTTP/1.1 408"


@pytest.mark.parametrize(("module", "limit"), [(speech, "MAX_SPEECHES"), (app, "MAX_REQUESTS")])
def test_too_many_at_once_are_refused_until_one_ends(make_site, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    site = make_site(voices=["open-jtalk-mei"])
    with site.raw("/v1/audio/speech", ENDLESS) as client:
        assert client.recv(12) == b"HTTP/1.1 200"
        assert site.post("/api/timings", text="はい").status_code == 429
        assert site.http.get("/").status_code == 200
    eventually(lambda: site.post("/api/timings", text="はい").status_code == 200)
