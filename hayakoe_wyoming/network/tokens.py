"""An utterance as the integers that JP-Extra voices were trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.text.utterance import Word

TONES = 12
LANGUAGES = 3
_FIRST_JAPANESE_TONE = 6
_JAPANESE = 1
_EDGE = "_"
# The gaps are Chinese and English phones.
_SYMBOL_IDS = {
    _EDGE: 0, "N": 5, "a": 8, "b": 19, "by": 20, "ch": 22, "d": 23, "dy": 25, "e": 26, "f": 34,
    "g": 35, "gy": 36, "h": 37, "hy": 39, "i": 40, "j": 55, "k": 57, "ky": 58, "m": 60, "my": 61,
    "n": 62, "ny": 64, "o": 65, "p": 71, "py": 72, "q": 73, "r": 74, "ry": 75, "s": 76, "sh": 77,
    "t": 78, "ts": 80, "ty": 81, "u": 82, "v": 93, "w": 97, "y": 99, "z": 100, "zy": 102,
    "!": 103, "?": 104, ",": 106, ".": 107, "'": 108, "-": 109,
}  # fmt: skip

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Tokens:
    text: str  # what BERT reads
    symbols: Integers
    tones: Integers
    languages: Integers
    bert_rows: Integers  # for each token, its row of BERT's output (row 0 is [CLS])
    phone_places: Integers  # for each phone of the words, its token
    blanks: int  # tokens between two phones: 1 or 0

    def around(self, phone: int) -> slice:
        """The tokens of one phone with the blank on each side."""
        place = self.phone_places[phone]
        return slice(place - self.blanks, place + self.blanks + 1)


def tokenise(words: Sequence[Word], add_blank: bool) -> Tokens:
    phones = [_EDGE, *(phone for word in words for phone in word.phones), _EDGE]
    pitches = [0, *(tone for word in words for tone in word.tones), 0]
    blanks = int(add_blank)
    places = np.arange(len(phones)) * (1 + blanks) + blanks
    symbols, tones, languages = np.zeros((3, places[-1] + 1 + blanks), np.int64)
    symbols[places] = [_SYMBOL_IDS[phone] for phone in phones]
    tones[places] = np.add(pitches, _FIRST_JAPANESE_TONE)
    languages[places] = _JAPANESE
    shares = np.array([1, *(share for word in words for share in _phones_per_character(word)), 1])
    shares *= 1 + blanks
    shares[0] += blanks
    bert_rows = np.repeat(np.arange(len(shares)), shares)
    text = "".join(word.surface for word in words)
    return Tokens(text, symbols, tones, languages, bert_rows, places[1:-1], blanks)


def _phones_per_character(word: Word) -> list[int]:
    each, extra = divmod(len(word.phones), len(word.surface))
    return [each + (index < extra) for index in range(len(word.surface))]
