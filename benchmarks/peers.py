"""Our server and upstream, each in a process of its own, behind one way of timing them."""

import argparse
import json
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
from wyoming.event import read_event, write_event
from wyoming.tts import Synthesize, SynthesizeVoice

AUDIBLE = 330  # 1% of full scale


@dataclass(frozen=True)
class Timing:
    chunks: list[tuple[float, float]]  # from the first audible one: (arrival, seconds of audio)

    @property
    def first_sound(self) -> float:
        return self.chunks[0][0]

    @property
    def audio_seconds(self) -> float:
        return sum(seconds for _, seconds in self.chunks)

    @property
    def throughput(self) -> float:
        return self.audio_seconds / self.chunks[-1][0]

    @property
    def shortfall(self) -> float:
        """The seconds for which a player that starts at once would be dry."""
        due = accumulate((seconds for _, seconds in self.chunks), initial=self.first_sound)
        return max(arrival - at for (arrival, _), at in zip(self.chunks, due, strict=False))


@dataclass
class Peer:
    process: subprocess.Popen
    started: float

    def memory_mb(self, field: str = "VmHWM") -> float:
        return memory_mb(self.process.pid, field)

    def cpu_seconds(self) -> float:
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


class Upstream(Peer):
    def say(self, text: str) -> Timing:
        print(text, file=self.process.stdin, flush=True)
        return Timing(json.loads(self.process.stdout.readline()))


@dataclass
class Ours(Peer):
    port: int
    log: Path

    def stand_in_warning(self) -> str | None:
        return next((n for n in self.log.read_text().splitlines() if "in place of" in n), None)

    @contextmanager
    def request(self, text: str, voice: str | None = None) -> Iterator[Iterator[tuple]]:
        """Gives the reply's chunks: (arrival, 16-bit samples, sample rate)."""

        def chunks() -> Iterator[tuple]:
            while (event := read_event(stream)).type != "audio-stop":
                if event.type == "error":
                    raise RuntimeError(event.data["text"])
                if event.payload:
                    samples = np.frombuffer(event.payload, "<i2")
                    yield perf_counter() - start, samples, event.data["rate"]

        start = perf_counter()
        with (
            socket.create_connection(("127.0.0.1", self.port)) as link,
            link.makefile("rwb") as stream,
        ):
            write_event(Synthesize(text, SynthesizeVoice(voice)).event(), stream)
            yield chunks()

    def say(self, text: str, voice: str | None = None) -> Timing:
        timed = []
        with self.request(text, voice) as chunks:
            for arrival, samples, rate in chunks:
                if timed or np.abs(samples).max() > AUDIBLE:
                    timed.append((arrival, len(samples) / rate))
        return Timing(timed)


def memory_mb(pid: int, field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def parser(description: str, *, with_upstream: bool = True) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("models", type=Path, help="a folder in HayaKoe's layout")
    if with_upstream:
        flags.add_argument("upstream", type=Path, help="the Python that has hayakoe 1.3.1")
    flags.add_argument("--voice", default="stand-in")
    flags.add_argument("--device", default="cpu")
    scratch = Path(tempfile.gettempdir(), "hayakoe-wyoming-benchmark")
    flags.add_argument("--data-dir", type=Path, default=scratch, help="keeps prepared graphs")
    return flags


def our_command(arguments: argparse.Namespace, *words: str) -> list:
    return [
        *(sys.executable, "-m", "hayakoe_wyoming", words[0]),
        *("--source", arguments.models, "--voice", arguments.voice),
        *("--device", arguments.device, "--data-dir", arguments.data_dir, *words[1:]),
    ]


@contextmanager
def ours(arguments: argparse.Namespace, *flags: str) -> Iterator[Ours]:
    with serving(arguments, *flags) as server:
        yield server
        if warning := server.stand_in_warning():
            raise RuntimeError(f"The built-in voice was measured: {warning}")


@contextmanager
def serving(arguments: argparse.Namespace, *flags: str, join=None) -> Iterator[Ours]:
    """With no cache, and no closing silence to flatter its throughput."""
    plain = ["--uri", "tcp://127.0.0.1:0", "--cache-mb", "0", "--silence-after", "0"]
    command = our_command(arguments, "serve", *plain, *flags)
    with tempfile.NamedTemporaryFile("r") as log, Path(log.name).open("a") as output:
        started = perf_counter()
        with _running(command, stderr=output, preexec_fn=join) as process:
            while not (
                bound := re.search(r"Listening on tcp://\S+:(\d+)", Path(log.name).read_text())
            ):
                if process.poll() is not None:
                    raise RuntimeError(log.read())
                sleep(0.01)
            yield Ours(process, started, int(bound[1]), Path(log.name))


@contextmanager
def upstream(arguments: argparse.Namespace) -> Iterator[Upstream]:
    timer = Path(__file__).with_name("upstream_timer.py").absolute()
    command = [arguments.upstream.absolute(), timer, arguments.models.absolute(), arguments.voice]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as scratch:  # it keeps a cache in its working folder
        started = perf_counter()
        with _running(
            [*command, arguments.device], cwd=scratch, encoding="utf-8", **pipes
        ) as process:
            yield Upstream(process, started)


@contextmanager
def _running(command: list, **options) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()
