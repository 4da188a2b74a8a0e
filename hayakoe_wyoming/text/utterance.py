"""A sentence as a voice needs it: words with their phones and pitch."""

from dataclasses import dataclass

PUNCTUATION = frozenset("!?,.'-")


@dataclass(frozen=True)
class Word:
    surface: str  # what BERT reads, one token for each character; never empty
    kana: str  # katakana as spoken; for punctuation, the marks themselves
    phones: tuple[str, ...]  # never empty
    tones: tuple[int, ...]  # for each phone: 0 low, 1 high

    @property
    def is_punctuation(self) -> bool:
        return PUNCTUATION.issuperset(self.phones)


@dataclass(frozen=True)
class Utterance:
    words: tuple[Word, ...]
    labels: tuple[str, ...]  # Open JTalk's full-context labels, for its own voice

    @property
    def kana(self) -> str:
        return "".join(word.kana for word in self.words)
