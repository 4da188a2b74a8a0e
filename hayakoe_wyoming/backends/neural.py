"""A Style-Bert-VITS2 voice: everything around the network that is the same on every runtime."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.audio.level import steady_gain
from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.backends.base import Delivery, PhoneSpan, Rendering, Window
from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.network.tokens import Integers, Tokens, tokenise
from hayakoe_wyoming.text.frontend import FrontEnd
from hayakoe_wyoming.text.utterance import PUNCTUATION, Utterance, Word
from hayakoe_wyoming.voices.voice import Voice

Floats = NDArray[np.float32]
# These stay with the runtime between stages, in whatever form suits it.
Prior = TypeVar("Prior")
Latent = TypeVar("Latent")

_PAUSE_CONTEXT = 20  # characters on each side of a boundary
_PAUSE_MARKS = frozenset(".!?,")
_FULL_STOP = Word(".", ".", (".",), (0,))
_MOST_TOKEN_SECONDS = 3.0
_MOST_SECONDS = 60.0  # attention grows with the square of a sentence's length
_LEVEL_TEXT = "あしたは朝から晴れて、気温も上がるでしょう。"


@dataclass(frozen=True)
class TextRequest:
    tokens: Tokens
    style: Floats
    speaker: int
    noise: Floats
    sdp_ratio: float
    is_seeded: bool  # then nothing else that is going on may change a bit of the result


@dataclass(frozen=True)
class FlowRequest:
    token_of_frame: Integers
    noise: Floats
    speaker: int


class Cut(NamedTuple):
    frames: int
    work: float  # its cost, as the frames that cost as much in a long window


class Runtime(Protocol[Prior, Latent]):
    """BERT and the three stages of one voice. See `network` for the tensors' shapes."""

    threads: int  # the cores that each stage keeps busy

    def text(self, request: TextRequest) -> tuple[Floats, Prior]:
        """Each token's unrounded frames, and the prior."""

    def flow(self, prior: Prior, request: FlowRequest) -> Latent: ...

    def decode(self, latent: Latent, speaker: int, start: int, stop: int) -> Samples:
        """The sound of frames `start` to `stop`, as if the whole had been decoded."""

    def cuts(self, frames: int, onset: int) -> Sequence[Cut]:
        """The windows in which to decode a sentence whose first phone starts at frame `onset`."""


@dataclass(frozen=True)
class NeuralVoice(Generic[Prior, Latent]):
    voice: Voice
    runtime: Runtime[Prior, Latent]
    gain: float = 1.0

    @property
    def sample_rate(self) -> int:
        return self.voice.architecture.sampling_rate

    @property
    def threads(self) -> int:
        return self.runtime.threads

    def levelled(self) -> "NeuralVoice[Prior, Latent]":
        """This voice with its gain measured."""
        (utterance,) = FrontEnd().analyse([_LEVEL_TEXT])
        delivery = Delivery(style=next(iter(self.voice.styles.values())), seed=0)
        windows = self.render(utterance, delivery).windows
        return replace(self, gain=steady_gain(np.concatenate([w.decode() for w in windows])))

    def render(self, utterance: Utterance, delivery: Delivery) -> Rendering:
        sizes = self.voice.architecture
        tokens = tokenise(utterance.words, sizes.add_blank)
        random = _generator(delivery.seed, tokens.text)
        frames, prior = self._durations(utterance.words, tokens, delivery, random)
        token_of_frame = np.repeat(np.arange(len(frames)), frames)
        if len(token_of_frame) * self._frame_seconds > _MOST_SECONDS:
            raise ModelError(f"A sentence would last over {_MOST_SECONDS:.0f} s. Speak faster.")
        noise = _noise(random, (len(token_of_frame), sizes.inter_channels), delivery.noise)
        phones = _phone_spans(utterance.words, tokens, frames * sizes.hop_length)
        spoken = (span.start for span in phones if span.phone not in PUNCTUATION)
        onset = next(spoken, 0) // sizes.hop_length
        request = FlowRequest(token_of_frame, noise, delivery.speaker)
        latent = self.runtime.flow(prior, request)
        windows, start = [], 0
        for size, work in self.runtime.cuts(len(noise), onset):
            decode = partial(self._decode, latent, delivery.speaker, start, start + size)
            windows.append(Window(size * sizes.hop_length, work * self._frame_seconds, decode))
            start += size
        return Rendering(phones, tuple(windows))

    def pause(self, before: Utterance, after: Utterance, delivery: Delivery) -> float:
        """The length of the closing mark and its blanks when the text goes on, without noise."""
        left = _leading(reversed(before.words))[::-1]
        if _closing_mark(left) is None:
            left.append(_FULL_STOP)
        words = left + _leading(after.words)
        tokens = tokenise(words, self.voice.architecture.add_blank)
        steady = replace(delivery, noise_w=0.0)
        frames, _ = self._durations(words, tokens, steady, _generator(0, tokens.text))
        return float(frames[tokens.around(_closing_mark(left) or 0)].sum() * self._frame_seconds)

    @property
    def _frame_seconds(self) -> float:
        return self.voice.architecture.hop_length / self.sample_rate

    def _durations(
        self, words: Sequence[Word], tokens: Tokens, delivery: Delivery, random: np.random.Generator
    ) -> tuple[Integers, Prior]:
        mean, chosen = self.voice.style_vectors[[0, delivery.style]]
        style = mean + (chosen - mean) * delivery.style_weight
        noise = _noise(random, (len(tokens.symbols), 2), delivery.noise_w)
        is_seeded = delivery.seed is not None
        request = TextRequest(
            tokens, style[None], delivery.speaker, noise, delivery.sdp_ratio, is_seeded
        )
        lengths, prior = self.runtime.text(request)
        scale = np.full(len(tokens.symbols), 1 / delivery.speed, np.float32)
        for index, phone in enumerate(_phones(words)):
            if phone == ",":
                scale[tokens.around(index)] = delivery.comma_scale / delivery.speed
        frames = np.nan_to_num(lengths.ravel() * scale)
        most = _MOST_TOKEN_SECONDS / self._frame_seconds
        return np.ceil(frames.clip(1, most)).astype(np.int64), prior

    def _decode(self, latent: Latent, speaker: int, start: int, stop: int) -> Samples:
        samples = self.runtime.decode(latent, speaker, start, stop)
        if not np.isfinite(samples).all():
            raise ModelError(f"{self.voice.name} gave invalid sound. Lower the style weight.")
        return samples


def _generator(seed: int | None, text: str) -> np.random.Generator:
    """With a seed, a sentence sounds the same wherever it stands."""
    return np.random.default_rng(None if seed is None else [seed, zlib.crc32(text.encode())])


def _noise(random: np.random.Generator, shape: tuple[int, int], scale: float) -> Floats:
    return random.standard_normal(shape, np.float32) * np.float32(scale)


def _phones(words: Iterable[Word]) -> list[str]:
    return [phone for word in words for phone in word.phones]


def _phone_spans(words: Sequence[Word], tokens: Tokens, samples: Integers) -> tuple[PhoneSpan, ...]:
    """Each phone takes the blank after it."""
    starts = np.cumsum([0, *samples]).tolist()
    return tuple(
        PhoneSpan(phone, starts[place], starts[place + 1 + tokens.blanks])
        for phone, place in zip(_phones(words), tokens.phone_places, strict=True)
    )


def _leading(words: Iterable[Word]) -> list[Word]:
    taken, characters = [], 0
    for word in words:
        taken.append(word)
        characters += len(word.surface)
        if characters >= _PAUSE_CONTEXT:
            break
    return taken


def _closing_mark(words: Sequence[Word]) -> int | None:
    """The place of the last pause mark among the closing punctuation."""
    for index, phone in reversed(list(enumerate(_phones(words)))):
        if phone in _PAUSE_MARKS:
            return index
        if phone not in PUNCTUATION:
            break
    return None
