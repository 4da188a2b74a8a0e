"""How a sentence is cut up for the decoder on a CPU.

No size depends on a clock or on the number of threads, so a seed always gives the same samples.
"""

from hayakoe_wyoming.backends.neural import Cut

_FRAMES_AFTER_ONSET = 8
_GROWTH = 4  # on a host this many times faster than speech, each is ready as the last one ends
_MOST_FRAMES = 64  # more would fall out of the cache, and keep other clients waiting
_SEAM_FRAMES = 4  # what one more window costs, mostly in reading the weights again


def windows(frames: int, onset: int) -> list[Cut]:
    """The first is just enough to be heard. What comes before the onset may be trimmed."""
    cuts, lead, heard = [], onset, _FRAMES_AFTER_ONSET
    while frames:
        size = min(lead + heard, _MOST_FRAMES)
        taken = frames if frames < size + 2 * _SEAM_FRAMES else size
        cuts.append(Cut(taken, taken + _SEAM_FRAMES))
        frames, lead, heard = frames - taken, 0, min(heard * _GROWTH, _MOST_FRAMES)
    return cuts
