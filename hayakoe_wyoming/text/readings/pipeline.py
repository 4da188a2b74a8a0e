"""The order in which the rules rewrite a sentence into what Open JTalk reads right."""

from collections.abc import Iterable, Iterator, Sequence

from hayakoe_wyoming.text.readings import amounts, characters, dates, english, identifiers, symbols
from hayakoe_wyoming.text.readings.rule import HELD, Piece
from hayakoe_wyoming.text.readings.words import settle

_RULES = (
    *characters.RULES,
    *identifiers.ADDRESS_RULES,
    *english.NAME_RULES,
    *dates.RULES,
    *identifiers.NUMBER_RULES,
    *amounts.RULES,
    *symbols.WORD_RULES,
    *english.WORD_RULES,
    *symbols.PUNCTUATION_RULES,
)


def read(runs: Iterable[str | Sequence[Piece]]) -> Iterator[Piece]:
    """Apply the rules to runs of normalised text. Pieces between them pass through unchanged."""
    runs = list(runs)
    held = iter([run for run in runs if not isinstance(run, str)])
    text = "".join(run if isinstance(run, str) else HELD for run in runs)
    for step in _RULES:
        text = step(text)
    for stretch in text.split(HELD):
        yield from settle(stretch)
        yield from next(held, ())
