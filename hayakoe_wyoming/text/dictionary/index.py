"""Finding the user's words in a sentence."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hayakoe_wyoming.text.dictionary.entry import TOP_PRIORITY, Entry
from hayakoe_wyoming.text.kana import KANJI
from hayakoe_wyoming.text.tagger import cuts_a_word

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_CASE_MATTERS_UP_TO = 3  # US is not us, but switchbot is SwitchBot
_INSIDE = re.compile(
    r"(?<=[A-Za-z])[A-Za-z]|(?<=[0-9])[0-9]|(?<=[0-9])[.,:][0-9]|(?<=[0-9][.,:])[0-9]"
)
_SHORT = re.compile(f"[{KANJI}]|[ぁ-ー]{{1,3}}")  # so short that it turns up in other words


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        """Of entries with one surface, the highest priority counts, and then the last."""
        self._exact = {e.key: e for e in sorted(entries, key=lambda entry: entry.priority)}
        self._any_case = {
            key.translate(_LOWER): entry
            for key, entry in self._exact.items()
            if len(key) > _CASE_MATTERS_UP_TO
        }
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for key in self._exact:
            self._lengths[key[0].translate(_LOWER)].add(len(key))
        self.entries = tuple(self._exact.values())
        self.surfaces = frozenset(self._exact).union(e.surface.strip() for e in self.entries)

    def split(self, text: str) -> Iterator[str | Entry]:
        """Normalised text, with an entry in place of each word that has one."""
        found = sorted(self._find(text), key=lambda hit: (-hit[1].priority, -len(hit[1].key)))
        taken = bytearray(len(text))
        chosen = {}
        for start, entry in found:
            end = start + len(entry.key)
            if not any(taken[start:end]) and _stands_alone(entry, text, start, end):
                taken[start:end] = b"\1" * len(entry.key)
                chosen[start] = entry
        end = 0
        for start in sorted(chosen):
            yield text[end:start]
            yield chosen[start]
            end = start + len(chosen[start].key)
        yield text[end:]

    def _find(self, text: str) -> Iterator[tuple[int, Entry]]:
        lower = text.translate(_LOWER)
        for start, character in enumerate(lower):
            for length in self._lengths.get(character, ()):
                span = slice(start, start + length)
                entry = self._exact.get(text[span]) or self._any_case.get(lower[span])
                if entry and len(entry.key) == length:
                    yield start, entry


def _stands_alone(entry: Entry, text: str, start: int, end: int) -> bool:
    if _INSIDE.match(text, start) or _INSIDE.match(text, end):
        return False
    if entry.priority == TOP_PRIORITY or not _SHORT.fullmatch(entry.key):
        return True
    return not cuts_a_word(text, start, end)
