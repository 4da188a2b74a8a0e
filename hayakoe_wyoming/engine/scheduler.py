"""Worker threads that serve whichever listener would run dry first."""

import atexit
import math
import threading
from collections.abc import Iterable
from time import monotonic, thread_time
from typing import Any

from hayakoe_wyoming.backends.host import granted_cores
from hayakoe_wyoming.engine.jobs import Job, Listener


class Scheduler:
    def __init__(self, workers: int, cores: float) -> None:
        self._slowdown = workers / cores
        self._changed = threading.Condition()
        self._listeners: list[Listener] = []
        self._running: dict[Job[Any], int] = {}  # with the cores granted to each
        self._is_closed = False
        self._threads = [
            threading.Thread(target=self._work, name="synthesis", daemon=True)
            for _ in range(workers)
        ]
        for thread in self._threads:
            thread.start()
        atexit.register(self.close)  # stopping a thread inside a runtime aborts the process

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
        return max((lateness[job] + job.pace.jitter for job in jobs if job in lateness), default=0)

    def is_working(self, stuck_after: float) -> bool:
        with self._changed:
            oldest = min((job.started or math.inf for job in self._running), default=math.inf)
        is_alive = all(thread.is_alive() for thread in self._threads)
        return is_alive and monotonic() - oldest < stuck_after

    def close(self) -> None:
        atexit.unregister(self.close)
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
            cores = self._cores_for(job)
            job.started = started = monotonic()
            if not job.future.set_running_or_notify_cancel():
                return True
            self._running[job] = cores
        granted_cores.set(cores)
        cpu_before = thread_time()
        try:
            result = job.run()
        except Exception as error:
            job.future.set_exception(error)
        else:
            if job.audio_seconds and job.work and cores == job.threads:
                # Under a CPU quota a short job may run in one burst, faster than can be kept up.
                busy = thread_time() - cpu_before
                seconds = max(monotonic() - started, busy * self._slowdown)
                job.pace.record(seconds, job.work, stopped=seconds - busy)
            job.future.set_result(result)
        with self._changed:
            del self._running[job]
            self._changed.notify(cores - 1)
        return True

    def _most_urgent(self) -> Job[Any] | None:
        """The earliest deadline, unless that would break up a sentence that is being heard."""
        first = next(iter(_queued(self._listeners)), None)
        if first is None or not self._free_cores():
            return None
        job, playing = first[1], self._playing()
        lateness = self._lateness(playing)
        for _, rival in _queued(playing):
            if rival.audio_seconds and lateness[rival] + job.seconds_on(self._free_cores()) > 0:
                return _queued(playing)[0][1]
        return job

    def _cores_for(self, job: Job[Any]) -> int:
        """Jobs side by side waste less than threads within one, if no listener is in a hurry."""
        most = min(job.threads, self._free_cores())
        waiting = [n for n in self._listeners if any(other.started is None for other in n.jobs)]
        fair = max(self._free_cores() // len(waiting), 1)
        if fair >= most:
            return most
        lateness = self._lateness([n for n in waiting if n.is_mid_sentence or job in n.jobs])
        return fair if max(lateness.values()) + job.seconds_on(fair) < 0 else most

    def _free_cores(self) -> int:
        return len(self._threads) - sum(self._running.values())

    def _playing(self) -> list[Listener]:
        return [listener for listener in self._listeners if listener.is_mid_sentence]

    def _lateness(self, listeners: Iterable[Listener]) -> dict[Job[Any], float]:
        """By how much each job would miss its deadline, if only these listeners were served."""
        now = monotonic()
        ends = {
            job: max((job.started or now) + job.seconds_on(cores), now)
            for job, cores in self._running.items()
        }
        busy_until = [end for job, end in ends.items() for _ in range(self._running[job])]
        free_at = sorted([now] * len(self._threads) + busy_until)[len(busy_until) :]
        for _, job in _queued(listeners, now):
            ends[job] = max(free_at[: job.threads]) + job.seconds_on(job.threads)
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
