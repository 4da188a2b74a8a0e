"""How the server behaves under long texts, many requests, several clients and a slow CPU."""

import shutil
import subprocess
import tempfile
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import numpy as np

from benchmarks import limits, peers
from benchmarks.texts import ANNOUNCEMENTS, long_text, numbered

SHORT = ANNOUNCEMENTS[4]  # also the first sentence of `long_text`
SENTENCES = [text for text in ANNOUNCEMENTS if text.count("。") == 1]
LONGEST = long_text(400).replace("。", "、")  # cut only by the limit on a sentence


def first_sound(server: peers.Ours, text: str) -> float:
    sleep(1)  # for an abandoned request's last window
    with server.request(text) as chunks:
        return next(at for at, samples, _ in chunks if np.abs(samples).max() > peers.AUDIBLE)


def long_start(arguments: Namespace) -> None:
    with peers.ours(arguments) as server:
        server.say(SHORT)
        times = [[first_sound(server, t) for t in (SHORT, long_text(2000))] for _ in range(25)]
    alone, long = np.median(times, axis=0) * 1e3
    print(f"first sound: {alone:.0f} ms for a sentence, {long:.0f} ms for 2,000 characters")


def memory(arguments: Namespace) -> None:
    with peers.ours(arguments) as server:
        for count, text in enumerate(numbered(500), 1):
            server.say(text)
            if count in (50, 100, 250, 500):
                print(f"resident after {count} requests: {server.memory_mb('VmRSS'):.0f} MB")
        for characters in (200, 2000):
            timing = server.say(long_text(characters))
            print(
                f"peak after {characters} characters, at {timing.throughput:.1f} times real time: "
                f"{server.memory_mb():.0f} MB"
            )


def second_voice(arguments: Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(arguments.models / "pytorch/speakers" / arguments.voice, f"{folder}/copy")
        with peers.ours(arguments, "--voices-dir", folder) as server:
            for voice in (arguments.voice, "copy"):
                server.say(SHORT, voice)
                print(f"resident after {voice} spoke: {server.memory_mb('VmRSS'):.0f} MB")


def preparation(arguments: Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fresh = Namespace(**vars(arguments) | {"data_dir": folder})
        with peers.ours(fresh) as server, ThreadPoolExecutor() as pool:
            spoken, peak = pool.submit(server.say, SHORT), 0.0
            while not spoken.done():
                with suppress(OSError, TypeError):  # the child may end as it is looked at
                    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
                    pids = [server.process.pid, *(p for f in lists for p in f.read_text().split())]
                    peak = max(peak, sum(peers.memory_mb(pid, "VmRSS") for pid in pids))
                sleep(0.01)
            seconds = perf_counter() - server.started
    print(f"first start, with preparation: {seconds:.0f} s, peak {peak:.0f} MB with its child")


def idle(arguments: Namespace) -> None:
    with peers.ours(arguments) as server:
        server.say(SHORT)
        sleep(2)
        before = server.cpu_seconds()
        sleep(10)
        print(f"CPU used in 10 idle seconds: {(server.cpu_seconds() - before) * 1e3:.1f} ms")


def clients(arguments: Namespace) -> None:
    def throughput(count: int) -> float:
        start = perf_counter()
        with ThreadPoolExecutor(count) as pool:
            timings = list(pool.map(server.say, ANNOUNCEMENTS))
        for text, timing in zip(ANNOUNCEMENTS, timings, strict=True):
            dry[text in SENTENCES].append(timing.shortfall)
        return sum(timing.audio_seconds for timing in timings) / (perf_counter() - start)

    dry = {True: [], False: []}  # by whether the text is one sentence
    with peers.ours(arguments) as server:
        server.say(SHORT)
        # In this order, a host that drifts favours neither.
        rounds = np.array([[throughput(count) for count in (1, 4, 4, 1)] for _ in range(10)])
        one, four = rounds[:, [0, 3]].mean(axis=1), rounds[:, 1:3].mean(axis=1)
        print(f"total throughput: {one.mean():.1f} for one client, {four.mean():.1f} for four")
        print(f"four against one, in each round: {np.sort(four / one).round(2)}")
        for kind, times in (("one sentence", dry[True]), ("several", dry[False])):
            print(
                f"texts of {kind}: {np.count_nonzero(times)} of {len(times)} ran dry, "
                f"for at most {max(times) * 1e3:.0f} ms"
            )
        with ThreadPoolExecutor() as pool:
            reading = pool.submit(server.say, long_text(2000))
            waits = [first_sound(server, SHORT) for _ in range(9)]
            assert not reading.done()
        print(f"first sound during a long reading: {median(waits) * 1e3:.0f} ms")
        before = server.cpu_seconds()
        with server.request(long_text(2000)):
            sleep(8)
            print(
                f"CPU spent on a client that does not read: {server.cpu_seconds() - before:.1f} s"
            )


def cache(arguments: Namespace) -> None:
    with peers.ours(arguments, "--cache-mb", "64") as server:
        repeats = [[server.say(text) for _ in range(2)][1] for text in ANNOUNCEMENTS]
    for end, index in (("first", 0), ("last", -1)):
        times = [timing.chunks[index][0] * 1e3 for timing in repeats]
        print(
            f"repeated text, {end} audio: median {median(times):.1f} ms, most {max(times):.1f} ms"
        )


def slow_host(arguments: Namespace) -> None:
    for percent in (4, 15, 40):
        with (
            limits.group("cpu", percent * 1000) as join,
            peers.ours(arguments, "--threads", "1") as server,
        ):
            server.say(SHORT)
            join(server.process.pid)
            timings = [server.say(text) for text in SENTENCES]
        speed = median(timing.throughput for timing in timings)
        print(
            f"on {percent}% of a core: {speed:.2f} times real time, "
            f"longest time dry inside a sentence {max(t.shortfall for t in timings) * 1e3:.0f} ms"
        )


def low_memory(arguments: Namespace) -> None:
    for megabytes in (300, 500, 700, 800, 900, 1000):
        for state in ("prepared", "new"):
            with (
                tempfile.TemporaryDirectory() as folder,
                limits.group("memory", megabytes << 20) as join,
            ):
                place = {} if state == "prepared" else {"data_dir": folder}
                with peers.serving(Namespace(**vars(arguments) | place), join=join) as server:
                    seconds = server.say(SHORT).audio_seconds + server.say(LONGEST).audio_seconds
                    verdict = server.stand_in_warning() or "The neural voice spoke."
            print(f"{megabytes} MB, {state}, {seconds:.0f} s of audio: {verdict}")


CHECKS = [
    long_start,
    memory,
    second_voice,
    preparation,
    idle,
    clients,
    cache,
    slow_host,
    low_memory,
]


def main() -> None:
    checks = {check.__name__: check for check in CHECKS}
    flags = peers.parser(__doc__, with_upstream=False)
    flags.add_argument("--only", nargs="+", choices=checks, default=checks)
    arguments = flags.parse_args()
    subprocess.run(peers.our_command(arguments, "download"), check=True)
    for name in arguments.only:
        checks[name](arguments)


if __name__ == "__main__":
    main()
