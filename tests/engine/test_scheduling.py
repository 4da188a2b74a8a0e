"""Order, look-ahead, pacing and the cache, on a voice whose cost the test sets."""

import gc
import subprocess
import sys
import threading
import time
from textwrap import dedent

import numpy as np
import pytest

from hayakoe_wyoming.backends.base import PhoneSpan, Rendering, Window
from hayakoe_wyoming.backends.host import granted_cores
from hayakoe_wyoming.engine.cache import Cache
from hayakoe_wyoming.engine.jobs import Job, Listener
from hayakoe_wyoming.engine.pace import Pace
from hayakoe_wyoming.engine.scheduler import Scheduler
from tests.serving import eventually

RATE = 8000


class Metronome:
    """Four windows a sentence; each first runs `before_window`."""

    sample_rate, gain, threads, seconds = RATE, 1.0, 1, 0.2

    def __init__(self, before_window=lambda index: None):
        self.rendered, self.before_window = [], before_window

    def render(self, utterance, delivery):
        self.rendered.append(utterance.kana)
        size = round(self.seconds * RATE)
        windows = [Window(size, self.seconds, lambda i=i: self.decode(i, size)) for i in range(4)]
        return Rendering((PhoneSpan("a", 0, 4 * size),), tuple(windows))

    def decode(self, index, size):
        self.before_window(index)
        return np.full(size, 0.5, np.float32)

    def pause(self, before, after, delivery):
        return 0.1


@pytest.fixture
def engine_with(make_engine):
    def make(voice, **changes):
        engine = make_engine(voices=["open-jtalk-mei"], threads=1, **changes)
        engine._roster._built_in.synthesizer = voice
        return engine

    return make


def test_a_slow_host_starts_late_instead_of_stuttering(engine_with):
    finished = []

    def slowly(index):
        time.sleep(3 * Metronome.seconds)
        finished.append(index)

    chunks = engine_with(Metronome(slowly)).stream("はい。")
    first = next(chunks)
    # Three windows of audio cover the making of the fourth; two would not cover the last two.
    assert len(finished) >= 3
    assert first.seconds > 2.5 * Metronome.seconds


@pytest.mark.parametrize(
    ("slowdown", "work", "counts"), [(1.4, 0.1, False), (3, 0.1, True), (1.4, 1, True)]
)
def test_a_slowdown_counts_at_once_unless_it_may_be_noise(slowdown, work, counts):
    pace = Pace()
    pace.record(20, 20)
    before = pace.estimate(1)
    pace.record(slowdown * work, work)
    assert pace.estimate(1) / before == pytest.approx(slowdown if counts else 1, abs=0.02)


def test_one_quick_window_does_not_undo_a_slowdown():
    pace = Pace()
    for seconds, work in [(0.1, 0.8)] * 20 + [(0.8, 0.8)] * 3 + [(0.03, 0.24)]:
        pace.record(seconds, work)
    assert pace.estimate(1) > 0.9


@pytest.mark.parametrize(("stopped", "waits"), [(0, False), (0.5, True)])
def test_a_host_that_stops_us_gets_more_in_hand(stopped, waits):
    scheduler, gate, pace = Scheduler(workers=1, cores=1), threading.Event(), Pace()
    pace.record(1, 1, stopped)
    client, job = Listener(held_seconds=0.2), Job(gate.wait, pace, 0.1, 0.1)
    scheduler.submit(client, job)
    assert (scheduler.wait_needed(client, [job]) > 0) == waits
    gate.set()
    scheduler.close()


def test_a_fast_host_holds_nothing_back(engine_with):
    heard = threading.Event()
    voice = Metronome(lambda index: index == 0 or heard.wait(30))
    voice.seconds = 5
    chunks = engine_with(voice).stream("はい。")
    assert next(chunks).seconds == pytest.approx(5, abs=0.05)
    heard.set()


def test_work_stays_near_a_reader_and_stops_when_it_leaves(engine_with):
    voice = Metronome()
    engine = engine_with(voice)
    chunks = engine.stream("長い文です。" * 50)
    next(chunks)
    eventually(lambda: len(voice.rendered) == 2)
    engine.synthesize("はい。")
    chunks.close()
    engine.synthesize("いいえ。")
    assert voice.rendered == ["ナガイブンデス."] * 2 + ["ハイ.", "イーエ."]


def test_abandoned_streams_leave_no_thread(engine_with):
    engine = engine_with(Metronome())
    engine.synthesize("はい。")
    before = threading.active_count()
    for _ in range(30):
        cycle = [engine.stream("はい。" * 9)]
        cycle += [cycle, next(cycle[0])]
    del cycle
    eventually(lambda: not gc.collect() and threading.active_count() <= before)


def test_a_job_on_all_cores_runs_alone():
    scheduler, gate = Scheduler(workers=2, cores=2), threading.Event()
    wide = Job(gate.wait, Pace(), 0, threads=2)
    after = Job(lambda: wide.future.done(), Pace(), 0)
    scheduler.submit(Listener(), wide, after)
    time.sleep(0.1)
    gate.set()
    assert after.future.result(30)
    scheduler.close()


def test_the_cache_answers_only_the_very_same_speech(engine_with):
    voice = Metronome()
    engine = engine_with(voice, cache_mb=1)
    first, again = (engine.synthesize("はい。いいえ。") for _ in range(2))
    assert np.array_equal(first.samples, again.samples)
    assert engine.synthesize("はい。", volume=0.5).samples.max() == 0.25
    assert len(voice.rendered) == 2
    for changes in ({"speed": 1.1}, {"seed": 1}, {"noise": 0}, {"pitch": 1.1}):
        engine.synthesize("はい。", **changes)
    assert len(voice.rendered) == 6

    uncached = engine_with(voice := Metronome(), cache_mb=0)
    uncached.synthesize("はい。はい。")
    assert len(voice.rendered) == 2


def test_the_cache_drops_the_least_recently_used():
    cache = Cache(megabytes=1)
    for key in "abc":
        cache.put(key, key, 400_000)
        cache.get("a")
    cache.put("huge", "huge", 2 << 20)
    assert [cache.get(key) for key in ("a", "b", "c", "huge")] == ["a", None, "c", None]


def order_of(*clients):
    """Queues a job for each (name, listener, pace) behind a busy worker."""
    scheduler, gate, order = Scheduler(workers=1, cores=1), threading.Event(), []
    scheduler.submit(Listener(dry_at=0), blocker := Job(gate.wait, Pace(), 0))
    eventually(lambda: blocker.started)
    jobs = [Job(lambda name=name: order.append(name), pace, 1, 1) for name, _, pace in clients]
    for (_, listener, _), job in zip(clients, jobs, strict=True):
        scheduler.submit(listener, job)
    assert not scheduler.is_working(stuck_after=0)
    gate.set()
    for job in jobs:
        job.future.result(30)
    assert scheduler.is_working(stuck_after=60)
    scheduler.close()
    return order


def listener(buffered, **state):
    return Listener(dry_at=time.monotonic() + buffered, **state)


def test_whoever_would_run_dry_first_goes_first():
    clients = [(name, listener(s), Pace()) for name, s in (("long", 90), ("mid", 40), ("new", 0))]
    assert order_of(*clients) == ["new", "mid", "long"]


@pytest.mark.parametrize(("cost", "first"), [(0.1, "new"), (30, "playing")])
def test_a_newcomer_may_not_break_up_a_sentence(cost, first):
    pace = Pace()
    pace.record(cost, 1)
    playing = listener(60, is_mid_sentence=True)
    assert order_of(("playing", playing, pace), ("new", listener(0), pace))[0] == first


@pytest.mark.parametrize(
    ("buffered", "cores"), [([90], 4), ([90, 95], 2), ([90] * 5, 1), ([0, 90], 4), ([4, 90], 4)]
)
def test_cores_are_divided_only_among_listeners_who_can_wait(buffered, cores):
    scheduler, gate, pace = Scheduler(workers=4, cores=4), threading.Event(), Pace()
    pace.record(2, 1)
    scheduler.submit(Listener(), blocker := Job(gate.wait, Pace(), 0, threads=4))
    eventually(lambda: blocker.started)
    jobs = [Job(granted_cores.get, pace, 1, 1, threads=4) for _ in buffered]
    for seconds, job in zip(buffered, jobs, strict=True):
        scheduler.submit(listener(seconds), job)
    gate.set()
    assert jobs[0].future.result(30) == cores
    scheduler.close()


def test_a_program_that_never_closes_lets_the_running_job_end():
    program = """
        import threading, time
        from hayakoe_wyoming.engine.jobs import Job, Listener, Pace
        from hayakoe_wyoming.engine.scheduler import Scheduler
        started = threading.Event()
        job = Job(lambda: (started.set(), time.sleep(0.5), print("ended")), Pace(), 0)
        Scheduler(workers=1, cores=1).submit(Listener(), job)
        started.wait()
    """
    assert subprocess.check_output([sys.executable, "-c", dedent(program)]) == b"ended\n"
