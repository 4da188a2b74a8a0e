import numpy as np
import pytest

from hayakoe_wyoming.audio.joiner import Gap, Joiner

RATE = 1000


def sentence(lead, tail):
    return np.concatenate([np.full(lead, 0.001), np.full(200, 0.5), np.full(tail, 0.001)])


def quiet_runs(joins, pieces):
    joiner, output = Joiner(RATE), []
    for gap, samples in joins:
        joiner.start_sentence(gap)
        output += [joiner.feed(p, 0.01, may_end=True) for p in np.array_split(samples, pieces)]
    sound = np.concatenate([*output, joiner.bridge(Gap(0.15))])
    assert joiner.position == len(sound)
    edges = np.flatnonzero(np.diff(np.concatenate([[0], sound > 0.01, [0]])))
    return np.diff([0, *edges, len(sound)])[::2].tolist()


@pytest.mark.parametrize("pieces", [1, 7])
@pytest.mark.parametrize(
    ("tail", "lead", "gap", "heard"),
    [
        (0, 0, Gap(0.4), 400),
        (50, 300, Gap(0.4), 400),  # the next sentence's lead counts too
        (200, 400, Gap(0.4), 600),  # a voice's own longer gap stays
        (200, 400, Gap.exactly(0.1), 100),
        (200, 0, Gap.exactly(0.05), 50),
        (50, 50, Gap.exactly(2.0), 2000),
    ],
)
def test_only_the_shortfall_is_added(tail, lead, gap, heard, pieces):
    joins = [(Gap(0, 0.03), sentence(400, tail)), (gap, sentence(lead, 10))]
    assert quiet_runs(joins, pieces) == [30, heard, 150]


def test_a_silent_sentence_keeps_the_break_before_it():
    joins = [(Gap(0), sentence(0, 0)), (Gap.exactly(3), np.zeros(50)), (Gap(0.1), sentence(0, 0))]
    assert quiet_runs(joins, 1) == [0, 3000, 150]


def test_a_pause_inside_a_sentence_is_not_held_back():
    joiner = Joiner(RATE)
    joiner.start_sentence(Gap(0))
    assert len(joiner.feed(sentence(0, 300), 0.01, may_end=False)) == 500
