"""How fast this host makes a voice's audio."""

import math

_CAUTION = 1.25  # estimates are stretched by this
_SMALL_WORK = 0.25  # seconds of audio; so small a job is a noisy measure, and errs high
_NOISE = 1.6
_PACE_MEMORY = 10.0  # seconds of audio


class Pace:
    """The seconds that a job on all its cores takes for a second of one voice's audio."""

    def __init__(self) -> None:
        self._seconds = self._work = self._latest = 0.0

    def record(self, seconds: float, work: float) -> None:
        kept = math.exp(-work / _PACE_MEMORY)
        self._seconds, self._work = self._seconds * kept + seconds, self._work * kept + work
        is_noise = work < _SMALL_WORK and seconds / work < self.usual * _NOISE
        self._latest = 0.0 if is_noise else seconds / work

    @property
    def usual(self) -> float:
        return self._seconds / self._work if self._work else 0.0

    def estimate(self, work: float) -> float:
        """A slowdown counts at once; a speed-up, only when it lasts."""
        return work * max(self.usual, self._latest) * _CAUTION
