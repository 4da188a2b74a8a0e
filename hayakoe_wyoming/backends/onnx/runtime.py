"""Runs prepared graphs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.backends.kernels.team import Team
from hayakoe_wyoming.backends.neural import Cut, Floats, FlowRequest, TextRequest
from hayakoe_wyoming.backends.onnx.program import Program
from hayakoe_wyoming.backends.onnx.sessions import Session
from hayakoe_wyoming.backends.onnx.windows import windows
from hayakoe_wyoming.backends.vocabulary import Vocabulary
from hayakoe_wyoming.network.decoder import decoder_reach
from hayakoe_wyoming.voices.config import Architecture

BERT_GRAPH = "bert.onnx"
TEXT, FLOW, DECODER = "text", "flow", "decoder"


class Bert:
    def __init__(self, folder: Path, vocabulary: Path, threads: int) -> None:
        self._vocabulary = Vocabulary(vocabulary)
        self._session = Session(folder / BERT_GRAPH, threads, is_optimised=True)

    def features(self, text: str) -> Floats:
        """Never batched: int8 ranges are taken over the batch, so neighbours would change it."""
        ids = self._vocabulary.encode(text)[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        features: Floats = next(iter(self._session.run(inputs).values()))[0]
        return features


class OnnxRuntime:
    def __init__(self, folder: Path, sizes: Architecture, bert: Bert, team: Team) -> None:
        self.threads = team.threads
        self._bert = bert
        self._hop, self._reach = sizes.hop_length, decoder_reach(sizes)
        self._text = Program(folder / TEXT, team)
        self._flow = Program(folder / FLOW, team)
        self._decoder = Program(folder / DECODER, team)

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
        frames, prior = self._text.run(inputs)
        return frames, prior

    def flow(self, prior: Floats, request: FlowRequest) -> Floats:
        inputs: dict[str, np.ndarray] = {
            "prior": prior,
            "token_of_frame": request.token_of_frame,
            "noise": request.noise,
            "speaker": np.array([request.speaker]),
        }
        return self._flow.run(inputs)[0]

    def decode(self, latent: Floats, speaker: int, start: int, stop: int) -> Samples:
        offset = max(start - self._reach, 0)
        inputs = {"latent": latent[offset : stop + self._reach], "speaker": np.array([speaker])}
        wanted = range((start - offset) * self._hop, (stop - offset) * self._hop)
        return self._decoder.run(inputs, wanted)[0].ravel()

    def cuts(self, frames: int, onset: int) -> Sequence[Cut]:
        return windows(frames, onset)
