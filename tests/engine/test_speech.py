"""The API, the pauses and streaming."""

import asyncio
import threading
from itertools import pairwise

import numpy as np
import pytest

from hayakoe_wyoming import Audio, Entry
from hayakoe_wyoming.errors import SettingsError, TextError, UnknownVoiceError
from tests import oracle
from tests.sound import STEADY, read_wav, silence_at, silences

TEXT = "洗濯が終わりました。本当ですか!?「はい。そうです。」\n室温は23.5℃です"


@pytest.mark.parametrize(("style", "speed", "wanted"), oracle.PAUSES)
def test_gaps_are_the_ones_that_upstream_predicts(engine, style, speed, wanted):
    style = ["Neutral", "Happy", "Sad"][style]
    audio = engine.synthesize(oracle.PAUSED_TEXT, style=style, speed=speed, **STEADY)
    middles = [(a.phones[-1].end + b.phones[0].start) / 2 for a, b in pairwise(audio.sentences)]
    assert [silence_at(audio, time) for time in middles] == pytest.approx(wanted, abs=0.06)


@pytest.mark.parametrize("voice", ["test-voice", "open-jtalk-mei"])
def test_text_a_character_at_a_time_sounds_the_same(engine, voice):
    whole = engine.synthesize(TEXT, voice=voice, seed=3)
    assert np.array_equal(engine.synthesize(iter(TEXT), voice=voice, seed=3).samples, whole.samples)


@pytest.mark.parametrize(
    "first", ["電気をつけました。", "電気をつけました！", "電気をつけました\n"]
)
def test_a_finished_sentence_does_not_wait_for_more_text(engine, first):
    heard = threading.Event()

    def text():
        yield first
        assert heard.wait(30)
        yield "どうぞ。"

    sentences = []
    for chunk in engine.stream(text()):
        sentences += chunk.sentences
        heard.set()
    assert len(sentences) == 2


def test_astream_serves_several_tasks_at_once(engine):
    async def speak(text):
        return Audio.joined([chunk async for chunk in engine.astream(text, seed=1)])

    async def together():
        return await asyncio.gather(*map(speak, texts))

    texts = ["はい。", TEXT, "いいえ、違います。"]
    for text, audio in zip(texts, asyncio.run(together()), strict=True):
        assert np.array_equal(audio.samples, engine.synthesize(text, seed=1).samples)


def test_only_a_seed_repeats_speech(engine):
    first, other, loose = (engine.synthesize("こんにちは。", seed=seed) for seed in (1, 2, None))
    assert not np.array_equal(first.samples, other.samples)
    assert not np.array_equal(loose.samples, engine.synthesize("こんにちは。").samples)


@pytest.mark.parametrize("voice", ["test-voice", "open-jtalk-mei"])
def test_phone_timings_follow_the_sound(engine, voice):
    audio = engine.synthesize('雨。<break time="1s"/>山。', voice=voice, silence_before=0.5)
    assert [phone.symbol for phone in audio.phones] == list("ameyama")
    assert [sentence.kana for sentence in audio.sentences] == ["アメ.", "ヤマ."]
    lead, _, tail = silences(audio)
    assert audio.phones[0].start == pytest.approx(lead, abs=0.07)
    assert audio.phones[3].start - audio.phones[2].end == pytest.approx(1, abs=0.15)
    assert audio.phones[-1].end == pytest.approx(audio.seconds - tail, abs=0.1)


def test_speech_starts_at_once_and_ends_quietly(engine, tmp_path):
    audio = engine.synthesize("あしたは晴れです。")
    lead, _, tail = silences(audio)
    assert lead < 0.04
    assert tail > 0.1
    assert audio.samples.dtype == np.float32
    audio.save(tmp_path / "out.wav")
    samples, rate = read_wav(tmp_path / "out.wav")
    assert rate == 44100
    assert samples == pytest.approx(audio.samples, abs=1e-4)


@pytest.mark.parametrize("text", ["", " \n", "。…!?", "😀", "\0\ud83d"])
def test_nothing_to_say_is_a_brief_silence(engine, text):
    audio = engine.synthesize(text, silence_after=0)
    assert 0.05 < audio.seconds < 0.3
    assert not audio.samples.any()


@pytest.mark.parametrize("text", ["ア" * 400, "電気を消して窓を閉めて" * 25, "9" * 120])
def test_a_run_on_is_spoken_whole_in_bounded_pieces(engine, text):
    audio = engine.synthesize(text, speed=3)
    assert "".join(s.kana for s in audio.sentences) == "".join(u.kana for u in engine.read(text))
    assert max(len(sentence.phones) for sentence in audio.sentences) <= 360


@pytest.mark.parametrize(
    ("text", "speech", "error", "cause"),
    [
        ("はい", {"speed": 0}, SettingsError, "speed must be a number from 0.25 to 4"),
        ("はい", {"speed": float("nan")}, SettingsError, "speed must be"),
        ("はい", {"sped": 1}, SettingsError, "Did you mean speed"),
        ("はい", {"voice": "nobody"}, UnknownVoiceError, "nobody"),
        ("はい", {"voice": "../x"}, UnknownVoiceError, "x"),
        ("はい", {"style": "Bored"}, UnknownVoiceError, "Neutral, Happy, Sad"),
        ('はい。<prosody rate="900%">', {}, TextError, "900%"),
        pytest.param("あ" * 100_001, {}, TextError, "100,000 characters", id="too long"),
    ],
)
def test_bad_input_names_its_cause_and_spoils_nothing(engine, text, speech, error, cause):
    with pytest.raises(error, match=cause):
        engine.synthesize(text, **speech)
    assert engine.synthesize("はい。").sentences


def test_words_take_effect_at_once_despite_the_cache(make_engine, own_setup):
    engine = make_engine(cache_mb=8)

    def spoken():
        return "".join(phone.symbol for phone in engine.synthesize("東さん").phones)

    engine.dictionary.add(Entry("東", "アズマ"))
    assert spoken() == "azumasaN"
    engine = make_engine(cache_mb=8)
    assert spoken() != "hagisaN"
    own_setup.dictionary_path.write_text("- {surface: 東, reading: はぎ}\n", encoding="utf-8")
    assert spoken() == "hagisaN"
