"""From one sentence to its phones and pitch."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from hayakoe_wyoming.text.accent import parse_notation
from hayakoe_wyoming.text.dictionary import UserDictionary
from hayakoe_wyoming.text.openjtalk import tokenise
from hayakoe_wyoming.text.phones import utterances
from hayakoe_wyoming.text.readings.characters import normalise
from hayakoe_wyoming.text.readings.pipeline import read
from hayakoe_wyoming.text.readings.rule import Fixed, Piece
from hayakoe_wyoming.text.readings.say_as import interpret
from hayakoe_wyoming.text.segment import Interpreted, Part, Pronounced
from hayakoe_wyoming.text.utterance import AccentPhrase, Utterance

Runs = tuple[str | tuple[Piece, ...], ...]


class FrontEnd:
    """Reads sentences. One instance may serve many threads."""

    def __init__(self, dictionary: UserDictionary | None = None) -> None:
        self.dictionary = dictionary or UserDictionary()

    def analyse(self, parts: Sequence[Part], max_phones: int = 400) -> list[Utterance]:
        """One utterance; none if nothing can be spoken; several if it is over `max_phones`."""
        return pronounce(self.look_up(parts), max_phones)

    def look_up(self, parts: Sequence[Part]) -> Runs:
        """The quick half of `analyse`, and all of it that depends on the dictionary."""
        return tuple(run if isinstance(run, str) else tuple(run) for run in self._runs(parts))

    def _runs(self, parts: Sequence[Part]) -> Iterator[str | list[Piece]]:
        for _, group in groupby(parts, type):
            plain = ""
            for part in group:
                if isinstance(part, Pronounced):
                    yield _pieces(normalise(part.surface), parse_notation(part.notation))
                elif isinstance(part, Interpreted):
                    yield interpret(part)
                else:
                    plain += part
            for run in self.dictionary.split(normalise(plain)):
                yield run if isinstance(run, str) else _pieces(run.key, run.phrases, run.has_accent)


def pronounce(runs: Runs, max_phones: int) -> list[Utterance]:
    return utterances(tokenise(read(runs)), max_phones)


def _pieces(surface: str, phrases: Sequence[AccentPhrase], has_accent: bool = True) -> list[Piece]:
    surface = surface if len(phrases) == 1 else ""
    pieces: list[Piece] = []
    for phrase in phrases:
        if phrase.moras:
            accent = phrase.accent if has_accent else None
            pieces.append(Fixed(surface, "".join(phrase.moras), accent))
        pieces.append(phrase.punctuation.replace(",", "、").replace(".", "。"))
    return pieces
