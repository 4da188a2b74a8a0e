"""The third stage: gathers words until they make a sentence."""

import re
from collections.abc import Iterator
from contextlib import suppress

from hayakoe_wyoming.text.cursor import Cursor, Starved
from hayakoe_wyoming.text.kept_words import KeptWords
from hayakoe_wyoming.text.markup.tokens import Comma, Cue, Pause
from hayakoe_wyoming.text.segment import Direction, Interpreted, Joint, Part, Segment
from hayakoe_wyoming.text.splitter.assembler import Assembler, Cell, add_pauses
from hayakoe_wyoming.text.splitter.ends import MARKS, sentence_end
from hayakoe_wyoming.text.splitter.quotes import CLOSERS, OPENERS, Quotes
from hayakoe_wyoming.text.splitter.run_on import LONGEST_SENTENCE, best_cut

_LONGEST_SPACE = 8
_LONGEST_URL = 2000
_SIGNIFICANT = frozenset(MARKS + OPENERS + CLOSERS + '"/')
_URL = re.compile(r"[!#-;=?-~]*")


class Splitter:
    def __init__(self, kept: KeptWords) -> None:
        self._assembler = Assembler(kept)
        self._cursor = Cursor(kept)  # starts where the sentence does
        self._cells: list[Cell] = []  # one for each character of the cursor
        self._at = 0
        self._quotes = Quotes()
        self._direction = Direction()
        self._pause: float | None = None
        self._comma_is_due = False

    def add(self, cue: Cue) -> Iterator[Segment]:
        if isinstance(cue, Direction):
            self._direction = cue
        elif isinstance(cue, Pause):
            self._pause = add_pauses(self._pause, cue.seconds)
        elif isinstance(cue, Comma):
            self._comma_is_due = True
        elif isinstance(cue, Joint):
            yield from self._scan(final=True)
            yield from self._emit(len(self._cells), cue)
            self._quotes = Quotes()
        elif isinstance(cue, str):
            for char in cue:
                self._append(char, char)
                yield from self._scan()
        else:
            # To the rules a given reading looks like one katakana word of its length.
            spoken = cue.text if isinstance(cue, Interpreted) else cue.notation
            self._append("ア", cue)
            for _ in spoken[1:LONGEST_SENTENCE]:
                self._append("ア", "")
            yield from self._scan()

    def finish(self) -> Iterator[Segment]:
        yield from self.add(Joint.SENTENCE)
        yield from self._assembler.finish(self._pause)
        self._pause = None

    @property
    def holding(self) -> bool:
        return self._held_end() is not None

    def release(self) -> Iterator[Segment]:
        while end := self._held_end():
            yield from self._end_sentence(end)
            yield from self._scan()

    def _held_end(self) -> int | None:
        cursor, at = self._cursor, self._at
        waiting = cursor.shape[at:]
        if not waiting.startswith(tuple(MARKS)):
            return None
        if waiting == "." and cursor.char(at - 1).isdigit():
            return None  # a slow writer's 23. is more likely to become 23.5
        cursor.final = True
        return sentence_end(cursor, at, self._quotes)

    def _append(self, char: str, part: Part) -> None:
        cursor = self._cursor
        if char.isspace():
            if not cursor.text[-_LONGEST_SPACE:].strip():
                return
        elif self._comma_is_due:
            self._comma_is_due = False
            self._append_comma()
        cursor.extend(char)
        self._cells.append(Cell(part, self._direction, self._pause))
        self._pause = None

    def _append_comma(self) -> None:
        cursor = self._cursor
        end = len(cursor.text.rstrip())
        if end and cursor.shape[end - 1] not in MARKS + "、,:":
            for cell in self._cells[end:]:
                self._pause = add_pauses(self._pause, cell.pause)
            cursor.trim(0, end)
            del self._cells[end:]
            self._at = min(self._at, end)
            self._append("、", "、")

    def _scan(self, final: bool = False) -> Iterator[Segment]:
        cursor = self._cursor
        cursor.final = final
        with suppress(Starved):
            while self._at < len(cursor.shape):
                at, char = self._at, cursor.shape[self._at]
                if at >= LONGEST_SENTENCE and not char.isspace():
                    yield from self._emit(best_cut(cursor) or at, Joint.INLINE)
                elif char not in _SIGNIFICANT:
                    self._at += 1
                elif char in MARKS and (end := sentence_end(cursor, at, self._quotes)):
                    yield from self._end_sentence(end)
                elif cursor.shape.endswith(("http://", "https://"), 0, at + 1):
                    url = cursor.shape[at : cursor.skip(_URL, at, _LONGEST_URL)]
                    self._at += len(url.rstrip(MARKS + CLOSERS))
                else:
                    self._quotes = self._quotes.after(cursor, at)
                    self._at += 1

    def _end_sentence(self, end: int) -> list[Segment]:
        for at in range(self._at, end):
            self._quotes = self._quotes.after(self._cursor, at)
        return self._emit(end, Joint.SENTENCE)

    def _emit(self, end: int, joint: Joint) -> list[Segment]:
        """Hand on the first `end` characters; `joint` says how the rest follows them."""
        text = self._cursor.text
        end = len(text) - len(text[end:].lstrip())
        cells, self._cells = self._cells[:end], self._cells[end:]
        self._cursor.trim(end)
        self._at = max(0, self._at - end)
        self._quotes = self._quotes.shifted(end)
        return self._assembler.assemble(text[:end], cells, joint)
