"""Each control, measured in the audio of a neural voice and of the built-in one."""

from functools import partial

import numpy as np
import pytest

from tests.sound import STEADY, gaps, pitches, rms, silences

ONE, TWO = "あなたの名前は何ですか。", "山の上は雨になります。"


@pytest.fixture(params=["test-voice", "open-jtalk-mei"])
def say(request, engine):
    if request.param == "open-jtalk-mei" and engine.setup.backend == "torch":
        pytest.skip("the built-in voice uses no backend")
    return partial(engine.synthesize, voice=request.param, **STEADY)


def longest_gap(audio):
    return max(gaps(audio, least=0.01))


def spoken_seconds(audio):
    return audio.phones[-1].end - audio.phones[0].start


@pytest.mark.parametrize("seconds", [0.12, 0.7, 2.0])
@pytest.mark.parametrize("before", [ONE, "今日は"])
def test_a_break_sets_the_gap_exactly(say, before, seconds):
    audio = say(f'{before}<break time="{seconds}s"/>{TWO}')
    assert longest_gap(audio) == pytest.approx(seconds, abs=0.025)


def test_breaks_and_silence_at_the_ends(say):
    marked = say(f'<speak><break time="400ms"/>{TWO}<break time="1s"/></speak>')
    for audio in (marked, say(TWO, silence_before=0.4, silence_after=1)):
        lead, _, tail = silences(audio)
        assert (lead, tail) == pytest.approx((0.4, 1), abs=0.025)
    assert silences(say(f'{TWO}<break time="50ms"/>'))[2] == pytest.approx(0.05, abs=0.025)


@pytest.mark.parametrize("scale", [0.6, 3])
def test_pause_scale(say, scale):
    usual = longest_gap(say(ONE + TWO))
    assert longest_gap(say(ONE + TWO, pause_scale=scale)) == pytest.approx(usual * scale, rel=0.15)


@pytest.mark.parametrize("text", [f"{ONE}\n\n{TWO}", f"<p>{ONE}</p><p>{TWO}</p>"])
def test_paragraphs_pause_longer(say, text):
    assert longest_gap(say(text)) - longest_gap(say(ONE + TWO)) == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize("mark", "、：")
def test_comma_scale(say, mark):
    usual, long = (say(f"山の上は{mark}雨になります。", comma_scale=scale) for scale in (1, 3))
    assert longest_gap(long) > 2 * longest_gap(usual)
    assert long.phones[2].start == usual.phones[2].start


def test_comma_scale_before_a_tag(say):
    text = f'はい、<prosody volume="soft">{TWO}</prosody>'
    assert longest_gap(say(text, comma_scale=4)) > 2 * longest_gap(say(text))


def test_a_long_list_with_long_commas_is_spoken(engine):
    audio = engine.synthesize("卵、" * 30 + "です。", comma_scale=10)
    assert "".join(sentence.kana for sentence in audio.sentences).count("タマゴ") == 30


def test_a_pause_scale_for_one_style(make_engine):
    plain, scaled = make_engine(), make_engine(style_pause_scales={"Sad": 3})
    for style, factor in (("Sad", 3), ("Happy", 1)):
        before, after = (
            longest_gap(engine.synthesize(ONE + TWO, style=style, **STEADY))
            for engine in (plain, scaled)
        )
        assert after == pytest.approx(before * factor, rel=0.15)


def test_speed(say):
    usual = spoken_seconds(say(TWO))
    assert spoken_seconds(say(TWO, speed=0.5)) / usual == pytest.approx(1.9, abs=0.2)
    assert spoken_seconds(say(f'<prosody rate="150%">{TWO}</prosody>')) / usual < 0.8


def test_volume_changes_the_level_alone(say):
    usual = say(ONE + TWO)
    for quiet in (say(ONE + TWO, volume=0.1), say(f'<prosody volume="-20dB">{ONE}{TWO}</prosody>')):
        assert quiet.samples == pytest.approx(usual.samples * 0.1, abs=1e-5)
    assert rms(say(TWO, volume=4)) > 1.5 * rms(usual)
    assert np.abs(say(TWO, volume=4).samples).max() < 0.99


def test_pitch(say):
    lowered, raised = say(ONE + TWO, pitch=0.8), say(f'<prosody pitch="+4st">{ONE}{TWO}</prosody>')
    ratios = [np.median(pitches(a)) / np.median(pitches(say(ONE + TWO))) for a in (lowered, raised)]
    assert ratios == pytest.approx([0.8, 1.26], abs=0.06)


def test_intonation(say):
    def swing(audio):
        return np.subtract(*np.percentile(np.log(pitches(audio)), [80, 20]))

    usual = swing(say(TWO))
    assert swing(say(TWO, intonation=0.2)) < 0.5 * usual
    assert swing(say(f'<prosody range="160%">{TWO}</prosody>')) > 1.25 * usual


def test_sample_rate(say):
    usual, narrow = say(ONE + TWO), say(ONE + TWO, sample_rate=16000)
    assert narrow.sample_rate == 16000
    assert narrow.seconds == pytest.approx(usual.seconds, abs=0.05)
    assert np.median(pitches(narrow)) == pytest.approx(np.median(pitches(usual)), rel=0.05)


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ('<sub alias="やま">川</sub>', "yama"),
        ('<say-as interpret-as="digits">13</say-as>', "ichisaN"),
        ('<phoneme ph="ア\'メ">飴玉</phoneme>', "ame"),
    ],
)
def test_given_readings(say, text, phones):
    assert "".join(phone.symbol for phone in say(text).phones) == phones


def test_a_given_accent_is_heard(say):
    def fall(notation):
        found = pitches(say(f'<phoneme ph="{notation}">x</phoneme>'))
        return np.median(found[: len(found) // 2]) / np.median(found[len(found) // 2 :])

    assert fall("マ'ナナナナ") > 1.15 * fall("マナナナナ")


def test_styles_by_name_option_and_markup(engine):
    def pitch(text, **speech):
        return np.median(pitches(engine.synthesize(text, **speech, **STEADY)))

    sad = pitch(TWO, style="Sad")
    assert sad < pitch(TWO, style="Sad", style_weight=0.4) < pitch(TWO, style="happy")
    assert pitch(TWO, voice="test-voice:Sad") == pitch(TWO, speaker="Sad") == sad
    assert pitch(f'<voice style="Sad">{TWO}</voice>') == sad
    assert pitch(TWO, style="Sad", style_weight=0) == pitch(TWO)


def test_another_voice_joins_at_the_same_rate_and_level(engine):
    alone = engine.synthesize(TWO, voice="open-jtalk-mei")
    mixed = engine.synthesize(f'<voice name="open-jtalk-mei">{TWO}</voice>')
    assert (alone.sample_rate, mixed.sample_rate) == (48000, 44100)
    assert mixed.seconds == pytest.approx(alone.seconds, abs=0.02)
    assert rms(mixed) == pytest.approx(rms(engine.synthesize(TWO)), rel=0.3)
