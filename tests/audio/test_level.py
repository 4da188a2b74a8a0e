import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.audio.level import CEILING, SPEECH_RMS, Limiter, steady_gain
from hayakoe_wyoming.audio.pcm import silence, to_pcm

TONE = np.sin(np.arange(20_000) / 9).astype(np.float32)


def limited(*pieces):
    limiter = Limiter()
    return np.concatenate([*map(limiter.feed, pieces), limiter.flush()])


def test_the_limiter_leaves_all_but_the_overs_untouched():
    sound = TONE * 0.5
    sound[10_000:10_050] *= 4
    result = limited(sound)
    assert np.abs(result).max() <= CEILING + 1e-6
    assert np.array_equal(result[:9_800], sound[:9_800])
    assert np.array_equal(result[10_250:], sound[10_250:])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 3000), max_size=6), st.floats(0.1, 5))
def test_the_limiter_does_not_depend_on_the_cuts(cuts, gain):
    sound = TONE[:3000] * np.linspace(0, gain, 3000, dtype=np.float32)
    assert np.array_equal(limited(*np.split(sound, sorted(cuts))), limited(sound))
    assert len(limited(sound)) == len(sound)


@pytest.mark.parametrize("level", [0.02, 0.9])
def test_pauses_do_not_count_towards_the_level(level):
    gain = steady_gain(np.concatenate([silence(50_000), TONE * level]))
    assert (TONE * level * gain).std() == pytest.approx(SPEECH_RMS, rel=0.05)


def test_pcm_does_not_wrap():
    assert np.frombuffer(to_pcm(np.float32([2, -2, 0.5])), "<i2").tolist() == [32767, -32767, 16384]
