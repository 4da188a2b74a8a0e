"""Which quotes and brackets are open. One that never closes is soon forgotten."""

import re
from dataclasses import dataclass

from hayakoe_wyoming.text.cursor import Cursor, is_latin

OPENERS = "「『([{【〔〈《〝“‘"
CLOSERS = "」』)]}】〕〉》〟”’"

_CLOSER_OF = dict(zip(OPENERS + '"', CLOSERS + '"', strict=True))
_INSIDE = {
    opener: re.compile(f"[^{re.escape(opener + end)}]*") for opener, end in _CLOSER_OF.items()
}
_LONGEST_WHOLE = 60  # a longer quotation is spoken sentence by sentence
_FORGOTTEN_AFTER = 200
_DEEPEST = 8


@dataclass(frozen=True)
class Quotes:
    opened: tuple[tuple[str, int], ...] = ()  # each opening mark and its place, outermost first

    def around(self, at: int) -> bool:
        return any(at - place < _FORGOTTEN_AFTER for _, place in self.opened)

    def after(self, cursor: Cursor, at: int) -> "Quotes":
        """What is open once this character has been read."""
        char = cursor.char(at)
        for depth, (opener, place) in reversed(list(enumerate(self.opened))):
            if char == _CLOSER_OF[opener] and at - place < _FORGOTTEN_AFTER:
                return Quotes(self.opened[:depth])
        inches = char == '"' and is_latin(cursor.char(at - 1))
        if char in _CLOSER_OF and not inches:
            return Quotes((*self.opened, (char, at))[-_DEEPEST:])
        return self

    def shifted(self, count: int) -> "Quotes":
        return Quotes(tuple((opener, place - count) for opener, place in self.opened))

    def close_soon(self, cursor: Cursor, at: int) -> bool:
        """Whether a quotation that is open here is short enough to be spoken whole."""
        for opener, place in self.opened:
            room = place + _LONGEST_WHOLE - at
            if room > 0:
                end = cursor.skip(_INSIDE[opener], at, room)
                if cursor.char(end) == _CLOSER_OF[opener]:
                    return True
        return False
