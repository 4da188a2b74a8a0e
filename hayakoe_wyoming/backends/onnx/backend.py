"""Loads voices on ONNX Runtime, preparing their graphs the first time."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from hayakoe_wyoming.backends.base import Synthesizer
from hayakoe_wyoming.backends.host import require_memory
from hayakoe_wyoming.backends.kernels.library import require_executable_memory
from hayakoe_wyoming.backends.kernels.team import Team
from hayakoe_wyoming.backends.neural import NeuralVoice
from hayakoe_wyoming.backends.onnx.prepared import Prepared
from hayakoe_wyoming.backends.onnx.runtime import Bert, OnnxRuntime
from hayakoe_wyoming.backends.onnx.sessions import MOST_THREADS
from hayakoe_wyoming.errors import HayakoeError
from hayakoe_wyoming.voices.bert import BertFiles, Runtime
from hayakoe_wyoming.voices.voice import Voice

_LOGGER = logging.getLogger(__name__)
_SCRATCH_BYTES = 120 << 20
Loaded = TypeVar("Loaded")


class OnnxBackend:
    runtime: Runtime = "onnx"

    def __init__(self, folder: Path, threads: int) -> None:
        self.workers = threads
        self.description = f"ONNX Runtime on the CPU, {threads} thread{'s' * (threads > 1)}"
        self._prepared = Prepared(folder)
        self._team = Team(min(threads, MOST_THREADS))
        self._bert: tuple[str, Bert] | None = None

    def load(self, voice: Voice, bert: BertFiles) -> Synthesizer:
        require_executable_memory()
        has_bert = self._bert is not None and self._bert[0] == bert.fingerprint
        bert_bytes = 0 if has_bert else bert.model.stat().st_size * 2 // 3
        require_memory(bert_bytes + voice.size_bytes + _SCRATCH_BYTES, voice.name)
        if self._bert is None or not has_bert:
            shared = self._open(
                lambda: self._prepared.bert(bert),
                lambda folder: Bert(folder, bert.vocabulary, self.workers),
            )
            self._bert = bert.fingerprint, shared
        shared = self._bert[1]
        return self._open(
            lambda: self._prepared.voice(voice), lambda folder: self._voice(folder, voice, shared)
        )

    def tidy(self) -> None:
        self._prepared.tidy()

    def _open(self, prepare: Callable[[], Path], load: Callable[[Path], Loaded]) -> Loaded:
        folder = prepare()
        try:
            return load(folder)
        except HayakoeError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            _LOGGER.warning("Preparing %s again, as it is damaged: %s", folder, error)
            self._prepared.discard(folder)
            return load(prepare())

    def _voice(self, folder: Path, voice: Voice, bert: Bert) -> Synthesizer:
        # A checkpoint in half precision has doubled by now.
        size = sum(path.stat().st_size for path in folder.glob("*.weights"))
        require_memory(size + _SCRATCH_BYTES, voice.name)
        neural = NeuralVoice(voice, OnnxRuntime(folder, voice.architecture, bert, self._team))
        gain_path = folder / "gain"
        with suppress(OSError, ValueError):
            return replace(neural, gain=float(gain_path.read_text()))
        neural = neural.levelled()
        with suppress(OSError):  # then it is measured at each start
            gain_path.write_text(repr(neural.gain))
        return neural
