"""Finds the user's dictionary words in text, so that their marks are not taken for syntax."""

import unicodedata
from bisect import bisect_left
from collections import defaultdict
from functools import lru_cache

LONGEST_WORD = 128


def _fold(text: str) -> str:
    # Decomposed, so that half-width ｸﾞ equals グ even when its two characters arrive apart.
    return unicodedata.normalize("NFKD", text).casefold()


class KeptWords:
    def __init__(self, surfaces: frozenset[str]) -> None:
        self.surfaces = frozenset(map(_fold, surfaces))
        # A reading for a lone & or < must not switch off every entity or tag.
        self._words = sorted(word for word in self.surfaces if 1 < len(word) <= LONGEST_WORD)
        self._reach = max(map(len, self._words), default=0)
        self._offsets: dict[str, set[int]] = defaultdict(set)
        for word in self._words:
            for offset, char in enumerate(word):
                self._offsets[char].add(offset)

    def includes(self, text: str) -> bool:
        return _fold(text) in self.surfaces

    def cover(self, text: str, at: int, lead: int = 0) -> bool | None:
        """Whether a word includes `text[at]` and at least `lead` characters before it.

        None means that only the text to come can tell.
        """
        offsets = self._offsets.get(_fold(text[at])[0])
        if not offsets:
            return False
        left = _fold(text[max(0, at - self._reach) : at])
        right = _fold(text[at : at + self._reach])
        verdicts = {
            self._completes(left[len(left) - offset :], right)
            for offset in offsets
            if lead <= offset <= len(left)
        }
        return True if True in verdicts else None if None in verdicts else False

    def _completes(self, stem: str, rest: str) -> bool | None:
        for char in rest:
            stem += char
            index = bisect_left(self._words, stem)
            if index == len(self._words) or not self._words[index].startswith(stem):
                return False
            if self._words[index] == stem:
                return True
        return None


@lru_cache(maxsize=2)
def kept_words(surfaces: frozenset[str]) -> KeptWords:
    return KeptWords(surfaces)
