"""What the engine hands back. Times are seconds from the start of the speech."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples, open_wav, to_pcm


@dataclass(frozen=True)
class Phone:
    symbol: str
    start: float
    end: float


@dataclass(frozen=True)
class Sentence:
    kana: str
    phones: tuple[Phone, ...]  # without punctuation: the time between two phones is a pause


@dataclass(frozen=True)
class Audio:
    """A whole speech, or a chunk of one. A sentence comes with the chunk in which it starts."""

    samples: Samples
    sample_rate: int
    sentences: tuple[Sentence, ...] = ()

    @staticmethod
    def joined(chunks: Iterable["Audio"]) -> "Audio":
        parts = list(chunks)
        sentences = tuple(sentence for part in parts for sentence in part.sentences)
        samples = np.concatenate([part.samples for part in parts])
        return Audio(samples, parts[0].sample_rate, sentences)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    @property
    def phones(self) -> tuple[Phone, ...]:
        return tuple(phone for sentence in self.sentences for phone in sentence.phones)

    def pcm(self) -> bytes:
        """Little-endian 16-bit mono."""
        return to_pcm(self.samples)

    def save(self, path: str | PathLike[str]) -> None:
        with Path(path).open("wb") as file, open_wav(file, self.sample_rate) as wav:
            wav.writeframes(self.pcm())
