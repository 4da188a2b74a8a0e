"""Where one core's time goes, beside what that core reaches on a large matrix product."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks import peers
from benchmarks.texts import ANNOUNCEMENTS
from hayakoe_wyoming import Engine, Setup
from hayakoe_wyoming.backends.kernels.cpu import host_cpu
from hayakoe_wyoming.backends.kernels.team import Team
from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.program import Program
from hayakoe_wyoming.backends.onnx.recorder import Recorder
from hayakoe_wyoming.backends.onnx.runtime import Bert

ROUNDS = 3


def peak_gflops(size: int = 1024) -> float:
    """The best of ONNX Runtime's products."""
    x, times = np.ones((size, size), np.float32), []
    with tempfile.TemporaryDirectory() as folder:
        graph = Graph(stem := Path(folder, "product"), host_cpu())
        recorder = Recorder(graph, 0)
        graph.save([recorder.linear(recorder.input("x", size), x).name])
        program = Program(stem, Team(1))
        for _ in range(50):
            start = perf_counter()
            program.run({"x": x})
            times.append(perf_counter() - start)
    return 2 * size**3 / min(times) / 1e9


def time_stages() -> Counter:
    """From now on, adds up the seconds spent in each."""
    seconds = Counter()

    def timed(run):
        def wrapper(stage, *arguments):
            start = perf_counter()
            result = run(stage, *arguments)
            seconds[getattr(stage, "name", "bert")] += perf_counter() - start
            return result

        return wrapper

    Bert.features, Program.run = timed(Bert.features), timed(Program.run)
    return seconds


def main() -> None:
    arguments = peers.parser(__doc__, with_upstream=False).parse_args()
    subprocess.run(peers.our_command(arguments, "download"), check=True)
    print(f"arithmetic peak of one core: {peak_gflops():.0f} GFLOP/s")
    where = {"data_dir": arguments.data_dir, "source": str(arguments.models)}
    with Engine(Setup([arguments.voice], device="cpu", threads=1, cache_mb=0, **where)) as engine:
        engine.synthesize(ANNOUNCEMENTS[-1])
        seconds, start = time_stages(), perf_counter()
        audio = sum(engine.synthesize(t, silence_after=0).seconds for t in ANNOUNCEMENTS * ROUNDS)
        total = perf_counter() - start
    seconds["all else"] = total - seconds.total()
    print(f"{'stage':12}{'ms per second of audio':>24}{'share':>8}")
    for name, spent in [*seconds.items(), ("total", total)]:
        print(f"{name:12}{spent / audio * 1e3:24.1f}{spent / total:8.0%}")


if __name__ == "__main__":
    main()
