"""How fast this host makes a voice's audio."""

import math

_CAUTION = 1.25  # estimates are stretched by this
_SMALL_WORK = 0.25  # seconds of audio; so small a job is a noisy measure, and errs high
_NOISE = 1.6
_LONG_MEMORY = 10.0  # seconds of audio
_SHORT_MEMORY = 0.7
_QUOTA_PERIOD = 0.1  # seconds; a CPU quota stops a process for up to this long at a time


class Pace:
    """The seconds that a job on all its cores takes for a second of one voice's audio."""

    def __init__(self) -> None:
        self._usual, self._recent = _Average(_LONG_MEMORY), _Average(_SHORT_MEMORY)
        self._latest = 0.0
        self.jitter = 0.0  # the seconds by which stops may make any one job late

    def record(self, seconds: float, work: float, stopped: float = 0.0) -> None:
        """`stopped` is how much of that time the job was kept off its core."""
        stop = min(stopped, _QUOTA_PERIOD)
        self.jitter = max(2 * stop, self.jitter * math.exp(-work / _SHORT_MEMORY))
        self._usual.add(seconds, work)
        self._recent.add(seconds, work)
        is_noise = work < _SMALL_WORK and seconds / work < self.usual * _NOISE
        self._latest = 0.0 if is_noise else (seconds + stop) / work  # it may have just missed one

    @property
    def usual(self) -> float:
        return self._usual.pace

    def estimate(self, work: float) -> float:
        """A slowdown counts at once; a speed-up, only when it lasts."""
        return work * max(self.usual, self._recent.pace, self._latest) * _CAUTION


class _Average:
    def __init__(self, memory: float) -> None:
        self._memory = memory
        self._seconds = self._work = self.pace = 0.0

    def add(self, seconds: float, work: float) -> None:
        kept = math.exp(-work / self._memory)
        self._seconds, self._work = self._seconds * kept + seconds, self._work * kept + work
        self.pace = self._seconds / self._work
