"""Worker threads that serve whichever listener would run dry first."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from time import monotonic, thread_time
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")

_CAUTION = 1.25  # estimates are stretched by this
_SMALL_WORK = 0.25  # seconds of audio; so small a job is a noisy measure, and errs high
_NOISE = 1.6
_PACE_MEMORY = 10.0  # seconds of audio


class Pace:
    """The seconds that a job takes for a second of one voice's audio, as lately measured."""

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


@dataclass(eq=False)
class Job(Generic[Result]):
    run: Callable[[], Result]
    pace: Pace
    work: float
    audio_seconds: float = 0.0  # what it gives the listener; only such jobs measure the pace
    threads: int = 1  # sharing their cores would slow both sides far more than waiting does
    future: Future[Result] = field(default_factory=Future)
    started: float | None = None

    def finished(self, result: Result) -> "Job[Result]":
        """For a result that is known already."""
        self.started = monotonic()
        self.future.set_result(result)
        return self


@dataclass(eq=False)
class Listener:
    """A client that plays audio as it arrives, and the jobs whose results it has yet to take."""

    dry_at: float = field(default_factory=monotonic)
    held_seconds: float = 0.0  # audio that is ready and not yet sent
    is_mid_sentence: bool = False
    jobs: list[Job[Any]] = field(default_factory=list)

    def sent(self, seconds: float) -> None:
        self.dry_at = max(self.dry_at, monotonic()) + seconds
        self.held_seconds = max(self.held_seconds - seconds, 0.0)

    def deadlines(self, not_before: float = 0.0) -> Iterator[tuple[float, Job[Any]]]:
        due = max(self.dry_at, not_before) + self.held_seconds
        for job in self.jobs:
            yield due, job
            due += job.audio_seconds


class Scheduler:
    def __init__(self, workers: int, cores: float) -> None:
        self._slowdown = workers / cores
        self._changed = threading.Condition()
        self._listeners: list[Listener] = []
        self._running: set[Job[Any]] = set()
        self._is_closed = False
        self._threads = [
            threading.Thread(target=self._work, name="synthesis", daemon=True)
            for _ in range(workers)
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, listener: Listener, *jobs: Job[Any]) -> None:
        with self._changed:
            if self._is_closed:
                raise RuntimeError("The engine is closed.")
            listener.jobs += jobs
            if listener not in self._listeners:
                self._listeners.append(listener)
            self._changed.notify(len(jobs))

    def forget(self, listener: Listener, job: Job[Any]) -> None:
        """The listener has taken this job's result."""
        with self._changed:
            listener.jobs.remove(job)

    def dismiss(self, listener: Listener) -> None:
        with self._changed:
            if listener in self._listeners:
                self._listeners.remove(listener)
            for job in listener.jobs:
                job.future.cancel()

    def wait_needed(self, listener: Listener, jobs: Iterable[Job[Any]]) -> float:
        """How long a listener must wait to start, for `jobs` to arrive as they are needed."""
        with self._changed:
            lateness = self._lateness({listener, *self._playing()})
        return max((lateness.get(job, 0.0) for job in jobs), default=0.0)

    def is_working(self, stuck_after: float) -> bool:
        with self._changed:
            oldest = min((job.started or math.inf for job in self._running), default=math.inf)
        is_alive = all(thread.is_alive() for thread in self._threads)
        return is_alive and monotonic() - oldest < stuck_after

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            for listener in list(self._listeners):
                self.dismiss(listener)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._changed:
            while not (job := self._most_urgent()):
                if self._is_closed:
                    return False
                self._changed.wait()
            job.started = started = monotonic()
            if not job.future.set_running_or_notify_cancel():
                return True
            self._running.add(job)
        cpu_before = thread_time()
        try:
            result = job.run()
        except Exception as error:
            job.future.set_exception(error)
        else:
            if job.audio_seconds and job.work:
                # Under a CPU quota a short job may run in one burst, faster than can be kept up.
                sustained = (thread_time() - cpu_before) * self._slowdown
                job.pace.record(max(monotonic() - started, sustained), job.work)
            job.future.set_result(result)
        with self._changed:
            self._running.remove(job)
            self._changed.notify(job.threads - 1)
        return True

    def _most_urgent(self) -> Job[Any] | None:
        """The earliest deadline, unless that would break up a sentence that is being heard."""
        first = next(iter(_queued(self._listeners)), None)
        if first is None or sum(job.threads for job in self._running) >= len(self._threads):
            return None
        job, playing = first[1], self._playing()
        lateness = self._lateness(playing)
        for _, rival in _queued(playing):
            if rival.audio_seconds and lateness[rival] + job.pace.estimate(job.work) > 0:
                return _queued(playing)[0][1]
        return job

    def _playing(self) -> list[Listener]:
        return [listener for listener in self._listeners if listener.is_mid_sentence]

    def _lateness(self, listeners: Iterable[Listener]) -> dict[Job[Any], float]:
        """By how much each job would miss its deadline, if only these listeners were served."""
        now = monotonic()
        ends = {
            job: max((job.started or now) + job.pace.estimate(job.work), now)
            for job in self._running
        }
        busy_until = [end for job, end in ends.items() for _ in range(job.threads)]
        free_at = sorted([now] * len(self._threads) + busy_until)[len(busy_until) :]
        for _, job in _queued(listeners, now):
            ends[job] = max(free_at[: job.threads]) + job.pace.estimate(job.work)
            free_at = sorted(free_at[job.threads :] + [ends[job]] * job.threads)
        return {
            job: ends[job] - due
            for listener in listeners
            for due, job in listener.deadlines(now)
            if job in ends
        }


def _queued(listeners: Iterable[Listener], not_before: float = 0.0) -> list[tuple[float, Job[Any]]]:
    entries = (entry for listener in listeners for entry in listener.deadlines(not_before))
    return sorted((entry for entry in entries if entry[1].started is None), key=lambda e: e[0])
