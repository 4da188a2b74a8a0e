"""Runs prepared graphs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.backends.neural import Cut, Floats, FlowRequest, TextRequest
from hayakoe_wyoming.backends.onnx import windows
from hayakoe_wyoming.backends.onnx.decoder import Decoder, Latent
from hayakoe_wyoming.backends.onnx.sessions import MOST_THREADS, Session
from hayakoe_wyoming.backends.vocabulary import Vocabulary
from hayakoe_wyoming.network.decoder import decoder_steps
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
        self._workers = threads
        self.threads = min(threads, MOST_THREADS)
        self._text = Session(folder / TEXT_GRAPH, threads)
        self._flow = Session(folder / FLOW_GRAPH, threads)
        self._decoder = Decoder(folder, decoder_steps(sizes), threads)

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

    def flow(self, prior: Floats, request: FlowRequest) -> Latent:
        inputs: dict[str, np.ndarray] = {
            "prior": prior,
            "token_of_frame": request.token_of_frame,
            "noise": request.noise,
            "speaker": np.array([request.speaker]),
        }
        (rows,) = self._flow.run(inputs, len(request.noise))
        ends = windows.span_ends(len(rows), request.onset, self._workers)
        return self._decoder.begin(rows, request.speaker, ends)

    def decode(self, latent: Latent, speaker: int, start: int, stop: int) -> Samples:
        return self._decoder.decode(latent, start, stop)

    def cuts(self, frames: int, onset: int) -> Sequence[Cut]:
        return windows.windows(frames, onset, self._workers)
