"""How a sentence is cut into windows for the decoder."""

SEAM_FRAMES = 6  # what one more window costs, in margins and in reading the weights again
_FIRST_FRAMES = 12
_FRAMES_AFTER_ONSET = 4
_MOST_FRAMES = 192  # a window cannot be interrupted, so this bounds another client's wait


def growing_windows(frames: int, onset: int, workers: int) -> list[int]:
    """Start with just enough to be heard, grow, and let all workers finish together.

    The sizes depend on no clock, so a seed always gives the same samples.
    """
    growth = 10 ** (1 / (workers + 1))
    size: float = max(_FIRST_FRAMES, onset + _FRAMES_AFTER_ONSET)
    loads = [0] * workers
    sizes = []
    while frames:
        worker = loads.index(min(loads))
        fair_share = (sum(loads) + frames) / workers - loads[worker] + SEAM_FRAMES / 2
        taken = round(min(size, _MOST_FRAMES, max(fair_share, _FIRST_FRAMES)))
        if frames - taken < _FIRST_FRAMES:
            taken = frames
        sizes.append(taken)
        loads[worker] += taken + SEAM_FRAMES
        frames -= taken
        size *= growth
    return sizes
