"""Markdown as assistants write it, read without waiting for the end of a block.

CommonMark would leave the asterisks in `**気温：**16度`, so the rules here are our own.
"""

import re

from hayakoe_wyoming.text.cursor import SPACES, Cursor, is_latin
from hayakoe_wyoming.text.markup.tokens import Comma, Found, Token
from hayakoe_wyoming.text.segment import Joint

_LONGEST_LABEL = 80
_LONGEST_TARGET = 2000

_RUNS = {mark: re.compile(rf"\{mark}*") for mark in "*_~`#"}
_UP_TO = {mark: re.compile(rf"[^{mark}\n。]*") for mark in "*_~`"}
_RULER = re.compile(r"[-*_=|:+ ]*")
_LANGUAGE = re.compile(r" *[-A-Za-z0-9_+#.]* *")
_DIGITS = re.compile(r"[0-9]*")
_PIPES = re.compile(r"[| ]*")
_LABEL = re.compile(r"[^\[\]\n]*")
_TARGET = re.compile(r"(?:[^()\n。]|\([^()\n。]*\)?)*+")
# Only an address is silent: the aside in `[重要](明日まで)` is spoken.
_ADDRESS = re.compile(
    r""" *+<?(?:[a-z]+://\S*|[./#]\S*|[A-Za-z][!-~]*|\S+\.[a-z][a-z0-9]+)?>?(?: +["'].*)? *"""
)
_ESCAPABLE = "\\`*_{}[]()<>#+-.!|~&"


class Markdown:
    """The rules, and what they have to remember about the lines so far."""

    def __init__(self) -> None:
        self.fence = ""  # the mark of the open code block
        self._begin_line()

    def _begin_line(self) -> None:
        self._emphases: set[str] = set()
        self._in_heading = self._in_row = self._in_link = False

    def end_line(self, blank: bool) -> Joint:
        joint = Joint.PARAGRAPH if blank or self._in_heading else Joint.SENTENCE
        self._begin_line()
        return joint

    def line_prefix(self, cursor: Cursor, at: int) -> Found:
        """What may stand before the words of a line."""
        char, found = cursor.char(at), None
        if char in "`~":
            return self._code_fence(cursor, at)
        if self.fence and char != ">":
            return None
        if char in "-*_=|:+":
            found = _ruler(cursor, at)
        if char == "#":
            return self._heading(cursor, at)
        if char.isdecimal():
            return _list_number(cursor, at)
        if char == "|" and not found:
            self._in_row = True
        return found or _item_mark(cursor, at)

    def _code_fence(self, cursor: Cursor, at: int) -> Found:
        mark = cursor.char(at)
        end = cursor.skip(_RUNS[mark], at)
        if end - at < 3 or self.fence not in ("", mark):
            return None
        if cursor.char(cursor.skip(_UP_TO[mark], end)) == mark:
            return None  # closed on the same line
        language_end = cursor.skip(_LANGUAGE, end)
        if cursor.char(language_end) == "\n":
            end = language_end
        self.fence = "" if self.fence else mark
        return end, [Joint.PARAGRAPH]

    def _heading(self, cursor: Cursor, at: int) -> Found:
        end = cursor.skip(_RUNS["#"], at, limit=6)
        if end - at == 1 and cursor.char(end) != " ":
            return None
        self._in_heading = True
        return end, [Joint.PARAGRAPH]

    def closing_hashes(self, cursor: Cursor, at: int) -> Found:
        if not self._in_heading or cursor.char(at - 1) != " ":
            return None
        end = cursor.skip(SPACES, cursor.skip(_RUNS["#"], at))
        return (end, []) if cursor.char(end) == "\n" else None

    def emphasis(self, cursor: Cursor, at: int) -> Found:
        end = cursor.skip(_RUNS[cursor.char(at)], at)
        marks, before, after = cursor.shape[at:end], cursor.char(at - 1), cursor.char(end)
        in_word = is_latin(before) and is_latin(after)
        if marks in self._emphases and (len(marks) > 1 or not (in_word or before == " ")):
            self._emphases.remove(marks)
        elif _opens_emphasis(cursor, at, end):
            self._emphases.add(marks)
        else:
            return end, [cursor.text[at:end]]
        return end, [" "] if in_word and after.isdigit() else []  # **CO2**800 is not CO2800

    def cell_border(self, cursor: Cursor, at: int) -> Found:
        if self._in_row or cursor.char(at - 1) == " " == cursor.char(at + 1):
            return cursor.skip(_PIPES, at), [Comma()]
        return None

    def link_start(self, cursor: Cursor, at: int) -> Found:
        label = at + 1 + (cursor.char(at) == "!")
        if cursor.char(label - 1) != "[":
            return None
        if _target_end(cursor, cursor.skip(_LABEL, label, _LONGEST_LABEL)) is None:
            return None
        self._in_link = True
        return label, []

    def link_end(self, cursor: Cursor, at: int) -> Found:
        end = _target_end(cursor, at)
        if end is None:
            return None
        # A label too long to wait for has kept its opening bracket.
        tokens: list[Token] = [] if self._in_link else ["]"]
        self._in_link = False
        return end, tokens


def code_span(cursor: Cursor, at: int) -> Found:
    start = cursor.skip(_RUNS["`"], at)
    end = cursor.skip(_UP_TO["`"], start)
    if cursor.char(end) != "`":
        return start, []
    return cursor.skip(_RUNS["`"], end, limit=start - at), [cursor.text[start:end]]


def escape(cursor: Cursor, at: int) -> Found:
    char = cursor.char(at + 1)
    if char == "\n":
        return at + 1, []
    return (at + 2, [cursor.text[at + 1]]) if char in _ESCAPABLE else None


def _ruler(cursor: Cursor, at: int) -> Found:
    """A rule, a heading's underline, or the row under a table's head."""
    end = cursor.skip(_RULER, at)
    marks = cursor.shape[at:end].replace(" ", "")
    if len(marks) < 3 or cursor.char(end) != "\n":
        return None
    return end, [] if "|" in marks else [Joint.PARAGRAPH]


def _list_number(cursor: Cursor, at: int) -> Found:
    end = cursor.skip(_DIGITS, at, limit=3)
    if cursor.char(end) not in ".)":
        return None
    after = cursor.char(end + 1)
    if after in " *" or not after.isascii():
        return end + 1, [cursor.text[at:end], Comma()]
    return None


def _item_mark(cursor: Cursor, at: int) -> Found:
    """A bullet, a task's box or a quotation's `>`."""
    char = cursor.char(at)
    if char == "[":
        return (at + 4, []) if cursor.has("[ ] ", at) or cursor.has("[x] ", at) else None
    if (
        (char in "-*+" and cursor.char(at + 1) == " ")
        or (char in "・•" and "・" not in (cursor.char(at - 1), cursor.char(at + 1)))
        or (char == ">" and cursor.char(at + 1) not in "=0123456789")
    ):
        return at + 1, []
    return None


def _opens_emphasis(cursor: Cursor, at: int, end: int) -> bool:
    mark, before, after = cursor.char(at), cursor.char(at - 1), cursor.char(end)
    if mark == "_" and (is_latin(before) or before in "/=.-"):
        return False  # snake_case, or part of an address
    if end - at > 1:
        spaced = before == after == " "
        is_power = is_latin(cursor.char(at - 1 - spaced)) and cursor.char(end + spaced).isdigit()
        return not is_power or _has_partner(cursor, at, end)
    if mark == "~" or is_latin(before) or after.isspace():
        return False
    is_product = before.isalnum() or before == ")" or not after.isalpha()
    return not is_product or _has_partner(cursor, at, end)


def _has_partner(cursor: Cursor, at: int, end: int) -> bool:
    """Whether the marks come again soon, closing some words rather than leading a number."""
    marks = cursor.shape[at:end]
    partner = cursor.skip(_UP_TO[marks[0]], end, limit=60)
    return (
        cursor.has(marks, partner)
        and cursor.char(partner - 1) not in " 「("
        and not cursor.char(partner + len(marks)).isdigit()
    )


def _target_end(cursor: Cursor, at: int) -> int | None:
    """The end of `](address)`, if that stands here."""
    if not cursor.has("](", at) or cursor.text[at + 1] != "(":
        return None
    end = cursor.skip(_TARGET, at + 2, _LONGEST_TARGET)
    if cursor.char(end) == ")" and _ADDRESS.fullmatch(cursor.shape, at + 2, end):
        return end + 1
    return None
