"""Runs prepared graphs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.backends.neural import Floats, TextRequest
from hayakoe_wyoming.backends.onnx.decoder import Decoder
from hayakoe_wyoming.backends.onnx.sessions import Session
from hayakoe_wyoming.backends.vocabulary import Vocabulary
from hayakoe_wyoming.backends.windows import growing_windows
from hayakoe_wyoming.network.decoder import decoder_steps
from hayakoe_wyoming.network.tokens import Integers
from hayakoe_wyoming.voices.config import Architecture

BERT_GRAPH = "bert.onnx"
TEXT_GRAPH = "text.onnx"
FLOW_GRAPH = "flow.onnx"


class Bert:
    def __init__(self, folder: Path, vocabulary: Path, threads: int) -> None:
        self._vocabulary = Vocabulary(vocabulary)
        self._session = Session(folder / BERT_GRAPH, threads, is_optimised=True)

    def features(self, text: str) -> Floats:
        """Never batched: int8 ranges are taken over the batch, so neighbours would change it."""
        ids = self._vocabulary.encode(text)[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        features: Floats = self._session.run(inputs, ids.size)[0][0]
        return features


class OnnxRuntime:
    def __init__(self, folder: Path, sizes: Architecture, bert: Bert, threads: int) -> None:
        self._bert = bert
        self._threads = threads
        self._text = Session(folder / TEXT_GRAPH, threads)
        self._flow = Session(folder / FLOW_GRAPH, threads)
        self._decoder = Decoder(folder, decoder_steps(sizes))

    def text(self, request: TextRequest) -> tuple[Floats, Floats]:
        tokens = request.tokens
        inputs: dict[str, np.ndarray] = {
            "symbols": tokens.symbols,
            "tones": tokens.tones,
            "languages": tokens.languages,
            "bert": self._bert.features(tokens.text)[tokens.bert_rows],
            "style": request.style,
            "speaker": np.array([request.speaker]),
            "duration_noise": request.noise,
            "sdp_ratio": np.array([[request.sdp_ratio]], np.float32),
        }
        frames, prior = self._text.run(inputs, len(tokens.symbols))
        return frames, prior

    def flow(self, prior: Floats, token_of_frame: Integers, noise: Floats, speaker: int) -> Floats:
        inputs: dict[str, np.ndarray] = {
            "prior": prior,
            "token_of_frame": token_of_frame,
            "noise": noise,
            "speaker": np.array([speaker]),
        }
        return self._flow.run(inputs, len(noise))[0]

    def decode(self, latent: Floats, speaker: int, start: int, stop: int) -> Samples:
        return self._decoder.decode(latent, speaker, start, stop)

    def window_sizes(self, frames: int, onset: int) -> Sequence[int]:
        return growing_windows(frames, onset, self._threads)
