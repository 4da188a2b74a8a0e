"""Work for the scheduler, and the listeners who wait for it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Generic, TypeVar

from hayakoe_wyoming.engine.pace import Pace

Result = TypeVar("Result")


@dataclass(eq=False)
class Job(Generic[Result]):
    run: Callable[[], Result]
    pace: Pace
    work: float
    audio_seconds: float = 0.0  # what it gives the listener; only such jobs measure the pace
    threads: int = 1  # the most cores that it can keep busy
    future: Future[Result] = field(default_factory=Future)
    started: float | None = None

    def seconds_on(self, cores: int) -> float:
        return self.pace.estimate(self.work) * self.threads / min(cores, self.threads)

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
