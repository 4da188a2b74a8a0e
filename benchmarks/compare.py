"""Alternates our server with hayakoe 1.3.1, and prints first sound, throughput and memory."""

import subprocess
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter, sleep

from benchmarks import peers
from benchmarks.chart import write_chart
from benchmarks.texts import ANNOUNCEMENTS

WARM_UP = "準備ができました。どうぞ。"
SETTLE_SECONDS = 0.3  # upstream's threads spin for a while after each run


def start_to_sound(peer) -> float:
    timing = peer.say(WARM_UP)
    return perf_counter() - peer.started - (timing.chunks[-1][0] - timing.first_sound)


def alternate(ours, upstream, rounds: int) -> dict[str, tuple[list, list]]:
    """For each text, our timings and upstream's."""
    timings = {text: ([], []) for text in ANNOUNCEMENTS}
    for _ in range(rounds):
        for text, kept in timings.items():
            for peer, results in zip((ours, upstream), kept, strict=True):
                sleep(SETTLE_SECONDS)
                results.append(peer.say(text))
    return timings


def medians(timings, figure: str) -> list[list[float]]:
    """For us and for upstream, each text's median."""
    return [
        [median(getattr(timing, figure) for timing in kept[side]) for kept in timings.values()]
        for side in (0, 1)
    ]


def main() -> None:
    flags = peers.parser(__doc__)
    flags.add_argument("--rounds", type=int, default=3)
    flags.add_argument("--chart", type=Path, help="an SVG file to write")
    arguments = flags.parse_args()
    subprocess.run(peers.our_command(arguments, "download"), check=True)
    with peers.upstream(arguments) as upstream:
        their_start = start_to_sound(upstream)
        sleep(SETTLE_SECONDS)
        with peers.ours(arguments) as ours:
            our_start = start_to_sound(ours)
            timings = alternate(ours, upstream, arguments.rounds)
            memory = ours.memory_mb(), upstream.memory_mb()
    first, throughput = medians(timings, "first_sound"), medians(timings, "throughput")
    print("characters  first sound, ms (ours, upstream)  times real time (ours, upstream)")
    for text, *row in zip(timings, *first, *throughput, strict=True):
        print(f"{len(text):10}{row[0] * 1e3:17.0f}{row[1] * 1e3:7.0f}{row[2]:27.1f}{row[3]:7.1f}")
    print(f"\n{'geometric means':28}{'ours':>8}{'upstream':>10}  ratio")
    for name, (us, them), lower_is_better in (
        ("first sound, ms", [geometric_mean(side) * 1e3 for side in first], True),
        ("throughput, times real time", [*map(geometric_mean, throughput)], False),
        ("peak memory, MB", memory, False),
        ("start to first sound, s", (our_start, their_start), False),
    ):
        ratio = f"{them / us:.2f} times sooner" if lower_is_better else f"{us / them:.2f}"
        print(f"{name:28}{us:8.1f}{them:10.1f}  {ratio}")
    dry = max(timing.shortfall for kept, _ in timings.values() for timing in kept)
    print(f"our longest time dry after the first sound: {dry * 1e3:.0f} ms")
    if arguments.chart:
        write_chart(arguments.chart, [len(text) for text in timings], first, throughput)


if __name__ == "__main__":
    main()
