"""The BERT that all voices share: where its files are, and how they are fetched."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from hayakoe_wyoming.errors import DownloadError
from hayakoe_wyoming.voices.address import Address, open_source, parse_address
from hayakoe_wyoming.voices.catalogue import DEFAULT_SOURCE
from hayakoe_wyoming.voices.checkpoint import unreadable
from hayakoe_wyoming.voices.source import Source
from hayakoe_wyoming.voices.store import Progress, Store, contents, copy_file
from hayakoe_wyoming.voices.voice import fingerprint

Runtime = Literal["onnx", "torch"]

_DEFAULT = parse_address(DEFAULT_SOURCE)
_ORIGINAL = parse_address("hf://ku-nlp/deberta-v2-large-japanese-char-wwm")


@dataclass(frozen=True)
class BertFiles:
    model: Path  # bert_q8.onnx, or the folder for transformers
    vocabulary: Path
    fingerprint: str


@dataclass(frozen=True)
class _Part:
    name: str  # its folder in the store
    folder: str  # its folder in HayaKoe's layout
    required: tuple[str, ...]
    fallbacks: tuple[Address, ...]

    def files(self, source: Source) -> list[str]:
        """Its files in a source; none unless all are there."""
        for path in map(PurePosixPath, sorted(source.paths)):
            if path.match(f"{self.folder}/*") or source.root == str(_ORIGINAL):
                files = [str(path.with_name(name)) for name in self.required]
                if all(file in source.paths for file in files):
                    return files
        return []


_VOCABULARY = _Part("tokenizer", "bert/tokenizer", ("vocab.txt",), (_ORIGINAL, _DEFAULT))
_MODELS = {
    "onnx": _Part("onnx", "onnx/bert/q8", ("bert_q8.onnx",), (_DEFAULT,)),
    "torch": _Part(
        "torch", "pytorch/bert/fp32", ("config.json", "model.safetensors"), (_DEFAULT, _ORIGINAL)
    ),
}


class Berts:
    def __init__(self, folder: Path, source: Address) -> None:
        self._store, self._source = Store(folder), source

    def find(self, runtime: Runtime) -> BertFiles | None:
        model, vocabulary = self._find(_MODELS[runtime]), self._find(_VOCABULARY)
        return _bert_files(runtime, model, vocabulary) if model and vocabulary else None

    def fetch(self, runtime: Runtime, progress: Progress | None) -> BertFiles:
        model, vocabulary = (
            self._find(part) or self._download(part, progress)
            for part in (_MODELS[runtime], _VOCABULARY)
        )
        return _bert_files(runtime, model, vocabulary)

    def adopt(self, runtime: Runtime, source: Source, progress: Progress | None) -> None:
        """Takes from a source what it has and we lack."""
        for part in (_MODELS[runtime], _VOCABULARY):
            if not self._find(part):
                self._copy(part, source, progress)

    def _find(self, part: _Part) -> list[Path]:
        folders = [self._store.folder / part.name]
        if isinstance(self._source, Path):
            folders.insert(0, self._source / part.folder)
        for folder in folders:
            paths = [folder / name for name in part.required]
            if all(map(os.path.isfile, paths)):
                return paths
        return []

    def _download(self, part: _Part, progress: Progress | None) -> list[Path]:
        # A source of the user's that is only out of reach must not be passed over.
        if self._source != _DEFAULT and (
            paths := self._copy(part, open_source(self._source), progress)
        ):
            return paths
        failure = None
        for address in part.fallbacks:
            try:
                if paths := self._copy(part, open_source(address), progress):
                    return paths
            except DownloadError as error:
                failure = failure or error
        raise failure or DownloadError(
            f"{DEFAULT_SOURCE} has no {part.folder}/{part.required[-1]}. Name a source that has it."
        )

    def _copy(self, part: _Part, source: Source, progress: Progress | None) -> list[Path]:
        if files := part.files(source):
            with self._store.locked():
                if not self._find(part):  # another process may have fetched it meanwhile
                    with self._store.staged(part.name, contents(source, files)) as stage:
                        for path, name in zip(files, part.required, strict=True):
                            copy_file(source, path, stage / name, progress)
        return self._find(part)


def _bert_files(runtime: Runtime, model: list[Path], vocabulary: list[Path]) -> BertFiles:
    location = model[0] if runtime == "onnx" else model[0].parent
    try:
        return BertFiles(location, vocabulary[0], fingerprint(*model, *vocabulary))
    except OSError as error:
        raise unreadable(location, error) from error
