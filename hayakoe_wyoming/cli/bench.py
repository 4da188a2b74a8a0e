"""The `bench` command."""

from argparse import Namespace
from dataclasses import replace
from statistics import median
from time import perf_counter

from hayakoe_wyoming.backends.host import peak_memory
from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.settings import Settings
from hayakoe_wyoming.voices.catalogue import BUILT_IN_VOICE

_WARM_UP = "これから速さを測ります。"
_TEXTS = (
    "洗濯が終わりました。",
    "リビングの気温は23.5度、湿度は48パーセントです。",
    "まもなく雨が降ります。ベランダの洗濯物を取り込んでください。",
)


def run(_: Namespace, settings: Settings) -> None:
    """Measure how fast this host speaks."""
    waits, audio_seconds, busy_seconds = [], 0.0, 0.0
    with Engine(replace(settings.setup, cache_mb=0)) as engine:
        engine.synthesize(_WARM_UP)
        for text in _TEXTS:
            start, arrivals = perf_counter(), []
            for chunk in engine.stream(text, silence_before=0, silence_after=0):
                arrivals.append(perf_counter() - start)
                audio_seconds += chunk.seconds
            waits.append(arrivals[0])
            busy_seconds += arrivals[-1]
        status = engine.status()
    voice = next((v.name for v in status.voices if v.state == "loaded"), BUILT_IN_VOICE)
    speed = audio_seconds / busy_seconds
    print(f"{voice}, with {'Open JTalk' if voice == BUILT_IN_VOICE else status.backend}:")
    print(f"  Speech starts after {median(waits):.2f} s ({min(waits):.2f} to {max(waits):.2f}).")
    print(f"  It is made {speed:.1f} times as fast as it is played.")
    print(f"  Memory peaked at {peak_memory() >> 20} MB.")
    print(_verdict(speed))


def _verdict(speed: float) -> str:
    if speed >= 3:
        return "This host is fast: it can speak to several rooms at once."
    if speed >= 1.2:
        return "This host keeps up with one listener. Several at once may wait between sentences."
    return (
        "This host cannot keep up with playback, so each new sentence starts late; it does not "
        f"stutter. Repeated sentences come at once, and --voice {BUILT_IN_VOICE} is much faster."
    )
