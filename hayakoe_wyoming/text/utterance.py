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
class AccentPhrase:
    """Moras that share one rise and at most one fall in pitch."""

    moras: tuple[str, ...]  # katakana; empty only for punctuation that opens a sentence
    accent: int  # the pitch falls after this mora, counted from 1; 0 if it never falls
    punctuation: str = ""  # the marks that follow

    @property
    def tones(self) -> tuple[int, ...]:
        """For each mora: 0 low, 1 high. The voices were trained with a lone mora low."""
        count = len(self.moras)
        if self.accent == 1 and count > 1:
            return (1,) + (0,) * (count - 1)
        return tuple(int(0 < index < (self.accent or count)) for index in range(count))


@dataclass(frozen=True)
class Utterance:
    words: tuple[Word, ...]
    labels: tuple[str, ...]  # Open JTalk's full-context labels, for its own voice
    phrases: tuple[AccentPhrase, ...] = ()

    @property
    def kana(self) -> str:
        return "".join(word.kana for word in self.words)
