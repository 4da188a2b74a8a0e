"""BERT's tokeniser: one id for each character."""

from pathlib import Path

import numpy as np

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.network.tokens import Integers

_SPECIAL = ("[CLS]", "[SEP]", "[UNK]")


class Vocabulary:
    def __init__(self, path: Path) -> None:
        # Not splitlines(): one of the entries is U+2028.
        entries = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
        self._ids = {entry: number for number, entry in enumerate(entries)}
        if not self._ids.keys() >= set(_SPECIAL):
            raise ModelError(f"{path} is not BERT's vocabulary. Copy or download it again.")

    def encode(self, text: str) -> Integers:
        first, last, unknown = (self._ids[name] for name in _SPECIAL)
        ids = [first, *(self._ids.get(character, unknown) for character in text), last]
        return np.array(ids, np.int64)
