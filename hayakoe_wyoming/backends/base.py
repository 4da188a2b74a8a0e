"""What the engine asks of a voice, whatever runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.text.utterance import Utterance
from hayakoe_wyoming.voices.bert import BertFiles, Runtime
from hayakoe_wyoming.voices.voice import Voice


@dataclass(frozen=True)
class Delivery:
    """All that decides how an utterance sounds before level and pitch are applied."""

    style: int = 0
    speaker: int = 0
    style_weight: float = 1.0
    speed: float = 1.0
    comma_scale: float = 1.0
    sdp_ratio: float = 0.2
    noise: float = 0.6
    noise_w: float = 0.8
    seed: int | None = None


@dataclass(frozen=True)
class PhoneSpan:
    phone: str
    start: int  # samples
    stop: int


@dataclass(frozen=True)
class Window:
    """A stretch of a sentence that any thread can decode, in any order."""

    samples: int
    work: float  # its cost, as the seconds of audio that cost as much in a long window
    decode: Callable[[], Samples]


@dataclass(frozen=True)
class Rendering:
    phones: tuple[PhoneSpan, ...]
    windows: tuple[Window, ...]


class Synthesizer(Protocol):
    """Its methods block, and may be called from several threads at once."""

    @property
    def sample_rate(self) -> int: ...

    @property
    def gain(self) -> float:
        """What brings this voice to the common level."""

    @property
    def threads(self) -> int:
        """The cores that `render`, `pause` and each window keep busy."""

    def render(self, utterance: Utterance, delivery: Delivery) -> Rendering: ...

    def pause(self, before: Utterance, after: Utterance, delivery: Delivery) -> float:
        """The seconds that this voice leaves between two sentences."""


class Backend(Protocol):
    """Loads voices on one runtime and device. All of them share one BERT."""

    @property
    def runtime(self) -> Runtime: ...

    @property
    def description(self) -> str: ...

    @property
    def workers(self) -> int:
        """How many jobs are best run at once."""

    def load(self, voice: Voice, bert: BertFiles) -> Synthesizer:
        """Called by one thread at a time."""

    def tidy(self) -> None:
        """Deletes what it keeps on disk for voices that are gone."""
