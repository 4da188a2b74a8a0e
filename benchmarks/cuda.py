"""Checks the torch backend on a GPU against its targets, alternating with hayakoe 1.3.1.

With `--device cpu` it takes the same steps, which shows only that they work.
"""

import argparse
import subprocess
import sys
from dataclasses import dataclass, replace
from statistics import geometric_mean
from time import sleep

import numpy as np

from benchmarks import compare, peers
from benchmarks.hearing import misheard_percent
from benchmarks.texts import ANNOUNCEMENTS
from hayakoe_wyoming.backends.base import Delivery
from hayakoe_wyoming.backends.torch.backend import TorchBackend
from hayakoe_wyoming.backends.torch.cuda import Gpu
from hayakoe_wyoming.backends.torch.device import Device
from hayakoe_wyoming.backends.torch.runtime import Buckets, TorchRuntime
from hayakoe_wyoming.text.frontend import FrontEnd
from hayakoe_wyoming.voices.library import Library

TORCH = ("--backend", "torch")
NEW_LENGTHS = [
    ("窓の外では、静かに雨が降っていて、" * 8)[:n] + "。" for n in (2, 13, 30, 47, 81, 115)
]


@dataclass(frozen=True)
class Row:
    name: str
    value: float | None  # None where it takes a GPU
    least: float | None = None
    most: float | None = None
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        if self.value is None:
            return False
        return not (self.value <= self.most if self.least is None else self.value >= self.least)

    def __str__(self) -> str:
        target = f"≤ {self.most}" if self.least is None else f"≥ {self.least}"
        value, verdict = "", "no GPU"
        if self.value is not None:
            value, verdict = f"{self.value:.2f}", "MISSED" if self.is_missed else "met"
        return f"| {self.name} | {value} | {target} | {verdict} | {self.detail} |"


def gpu_megabytes(device: str) -> int:
    """On all cards together: in a container nvidia-smi cannot tell processes apart."""
    if device == "cpu":
        return 0
    sleep(2)  # the driver takes a moment to free what a process had
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(map(int, subprocess.check_output(query).split()))


def stall(ours: peers.Ours) -> float:
    """The most seconds by which a new length starts later than it does the second time."""
    pairs = [(ours.say(text), ours.say(text)) for text in NEW_LENGTHS]
    return max(new.first_sound + new.shortfall - again.first_sound for new, again in pairs)


def race(arguments: argparse.Namespace) -> list[Row]:
    idle = gpu_megabytes(arguments.device)
    with peers.upstream(arguments) as upstream:
        compare.start_to_sound(upstream)
        with peers.ours(arguments, *TORCH) as ours:
            ready, stalled = compare.start_to_sound(ours), stall(ours)
            for text in NEW_LENGTHS:  # so that both have had to find memory for them
                upstream.say(text)
            timings = compare.alternate(ours, upstream, arguments.rounds)
            both = gpu_megabytes(arguments.device)
        alone = gpu_megabytes(arguments.device)
    first, speed = (
        [geometric_mean(side) for side in compare.medians(timings, figure)]
        for figure in ("first_sound", "throughput")
    )
    memory = both - alone, alone - idle
    return [
        Row(
            "First sound, times sooner",
            first[1] / first[0],
            least=10,
            detail=f"{first[0] * 1e3:.1f} ms against {first[1] * 1e3:.1f}",
        ),
        Row(
            "Throughput, times upstream's",
            speed[0] / speed[1],
            least=8,
            detail=f"{speed[0]:.1f} times real time against {speed[1]:.1f}",
        ),
        Row(
            "GPU memory, times upstream's",
            memory[0] / memory[1] if memory[1] else None,
            most=1,
            detail=f"{memory[0]} MB against {memory[1]}",
        ),
        Row("Start to first sound, s", ready, most=20),
        Row("Stall at a new length, ms", stalled * 1e3, most=20),
    ]


def listen(arguments: argparse.Namespace) -> list[Row]:
    """Only a trained voice can be understood."""
    trained = argparse.Namespace(**{**vars(arguments), "voice": arguments.trained_voice})
    spoken = []
    with peers.ours(trained, *TORCH) as ours:
        for text in ANNOUNCEMENTS:
            with ours.request(text) as chunks:
                _, pieces, rates = zip(*chunks, strict=True)
            spoken.append((text, np.concatenate(pieces) / 32768, rates[0]))
    return [Row("Kana misheard, %", misheard_percent(spoken), most=8)]


@dataclass
class WithExactDurations:
    runtime: TorchRuntime
    exact: TorchRuntime

    def text(self, request):
        return self.exact.text(request)[0], self.runtime.text(request)[1]

    def __getattr__(self, name):
        return getattr(self.runtime, name)


def exactness(arguments: argparse.Namespace) -> list[Row]:
    """Against unpadded fp32 on the CPU, which shares no kernel, graph or mask with the GPU."""
    index = int(arguments.device.partition(":")[2] or 0)
    device = Device(threads=1) if arguments.device == "cpu" else Gpu(index, threads=1)
    library = Library(arguments.data_dir, str(arguments.models))
    files = library.fetch(arguments.voice), library.fetch_bert("torch")
    exact = TorchBackend(Device(threads=1), Buckets((), (), (), ())).load(*files)
    fast = TorchBackend(device).load(*files)
    fast = replace(fast, runtime=WithExactDurations(fast.runtime, exact.runtime))
    decibels = []
    for text in ANNOUNCEMENTS[::5]:
        (utterance,) = FrontEnd().analyse([text])
        got, wanted = (
            np.concatenate([w.decode() for w in voice.render(utterance, Delivery(seed=0)).windows])
            for voice in (fast, exact)
        )
        decibels.append(10 * np.log10(np.square(wanted).sum() / np.square(got - wanted).sum()))
    return [
        Row("Worst agreement with fp32, dB", min(decibels), least=40, detail=device.description),
        Row("Graphs that failed", int(not device.uses_graphs), most=0),
    ]


def main() -> int:
    flags = peers.parser(__doc__)
    flags.set_defaults(device="cuda")
    flags.add_argument("--trained-voice", default="test-voice", help="the voice that Whisper hears")
    flags.add_argument("--rounds", type=int, default=3)
    arguments = flags.parse_args()
    subprocess.run(peers.our_command(arguments, "download", *TORCH), check=True)
    print("| Measure | Result | Target | Verdict | Detail |\n|---|---|---|---|---|")
    rows = []
    for measure in (race, exactness, listen):
        rows += (measured := measure(arguments))
        print(*measured, sep="\n", flush=True)
    return int(any(row.is_missed for row in rows))


if __name__ == "__main__":
    sys.exit(main())
