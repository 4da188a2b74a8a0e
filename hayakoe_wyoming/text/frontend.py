"""From one sentence to its phones and pitch."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from hayakoe_wyoming.text.accent import parse_notation
from hayakoe_wyoming.text.dictionary import UserDictionary
from hayakoe_wyoming.text.openjtalk import tokenise
from hayakoe_wyoming.text.phones import utterances
from hayakoe_wyoming.text.readings import Fixed, Piece, read
from hayakoe_wyoming.text.segment import Interpreted, Part, Pronounced
from hayakoe_wyoming.text.utterance import Utterance


class FrontEnd:
    """Reads sentences. One instance may serve many threads."""

    def __init__(self, dictionary: UserDictionary | None = None) -> None:
        self.dictionary = dictionary or UserDictionary()

    def analyse(self, parts: Sequence[Part], max_phones: int = 400) -> list[Utterance]:
        """One utterance; none if nothing can be spoken; several if it is over `max_phones`."""
        pieces = []
        for part in parts:
            if isinstance(part, Pronounced):
                for phrase in parse_notation(part.notation):
                    pieces += [Fixed("", "".join(phrase.moras), phrase.accent), phrase.punctuation]
            else:
                pieces += read(part if isinstance(part, str) else part.text)
        return utterances(tokenise(pieces), max_phones)
