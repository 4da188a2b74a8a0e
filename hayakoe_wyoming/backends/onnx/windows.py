"""How a sentence is cut up for the decoder on a CPU.

The decoder's wide steps run on all threads, in a few long spans. Its narrow steps run in windows,
side by side. No size depends on a clock, so a seed always gives the same samples.
"""

import math
from itertools import accumulate, pairwise

from hayakoe_wyoming.backends.neural import Cut

_FIRST_FRAMES = 8
_LEAST_FRAMES = 12
_MOST_FRAMES = 150  # a window cannot be interrupted, so this bounds another client's wait
_SEAM_FRAMES = 3  # what one more window costs
_SPAN_FRAMES = 420
_WIDE_SHARE = 0.16  # what a frame costs in the wide steps, against the narrow ones


def span_ends(frames: int, onset: int, workers: int) -> list[int]:
    """One worker has no time for a second span before its first window has been played."""
    first = sum(_opening(onset, workers)) + _SEAM_FRAMES if workers > 1 else onset + _MOST_FRAMES
    return [*range(first, frames - _LEAST_FRAMES, _SPAN_FRAMES), frames]


def windows(frames: int, onset: int, workers: int) -> list[Cut]:
    sizes = _sizes(frames, onset, workers)
    work = [float(size + _SEAM_FRAMES) for size in sizes]
    # The first span is made with the flow. A later one holds up the first windows that need it.
    for start, stop in pairwise(span_ends(frames, onset, workers)):
        waiting = [index for index, end in enumerate(accumulate(sizes)) if end > start]
        for index in waiting[:workers]:
            work[index] += _span_cost(stop - start, workers)
    return [*map(Cut, sizes, work)]


def _span_cost(frames: int, workers: int) -> float:
    return 2 * _SEAM_FRAMES + frames * _WIDE_SHARE / math.sqrt(workers)


def _opening(onset: int, workers: int) -> list[int]:
    """Just enough to be heard, and beside it enough to play while the next span is made."""
    if workers == 1:
        return [max(_LEAST_FRAMES, onset + _SEAM_FRAMES)]
    return [_FIRST_FRAMES, max(onset, _LEAST_FRAMES)]


def _sizes(frames: int, onset: int, workers: int) -> list[int]:
    """They grow as fast as playback allows, and end so that all workers finish together."""
    wanted: list[float] = [*_opening(onset, workers)]
    growth = 10 ** (1 / (workers + 1))
    size = sum(wanted) * growth
    if workers > 1:
        size = max(size - _span_cost(min(frames, _SPAN_FRAMES), workers) / 2.5, _LEAST_FRAMES)
    loads = [0] * workers
    sizes = []
    while frames:
        if not wanted:
            wanted, size = [size], size * growth
        worker = loads.index(min(loads))
        fair_share = (sum(loads) + frames) / workers - loads[worker] + _SEAM_FRAMES / 2
        taken = round(min(wanted.pop(0), _MOST_FRAMES, max(fair_share, _LEAST_FRAMES)))
        if frames - taken < _LEAST_FRAMES:
            taken = frames
        sizes.append(taken)
        loads[worker] += taken + _SEAM_FRAMES
        frames -= taken
    return sizes
