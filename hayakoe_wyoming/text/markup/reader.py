"""The first stage: tells markup from words in a stream of text."""

import re
from collections.abc import Callable
from contextlib import suppress

from hayakoe_wyoming.text.cursor import Cursor, Starved
from hayakoe_wyoming.text.kept_words import LONGEST_WORD, KeptWords
from hayakoe_wyoming.text.markup import tags
from hayakoe_wyoming.text.markup.markdown import Markdown, code_span, escape
from hayakoe_wyoming.text.markup.tokens import Comma, Found, Token

_INDENT = " \ufeff\u200b"
_WORDS = re.compile(r"[^\n<&*_~`\\|#!\[\]]*")
# A closing mark that is waiting here, but not within a tag or a link's target.
_HELD_SENTENCE = re.compile(r"(?!<|.*\]\().*?[。!?]")


class MarkupReader:
    def __init__(self, kept: KeptWords) -> None:
        self._cursor = Cursor(kept)
        self._at = 0
        self._line_is_blank = self._before_words = True
        self._markdown = markdown = Markdown()
        self._rules: dict[str, Callable[[Cursor, int], Found]] = {
            "<": tags.angle_bracket,
            "&": tags.entity,
            "`": code_span,
            "\\": escape,
            "|": markdown.cell_border,
            "#": markdown.closing_hashes,
            "]": markdown.link_end,
            **dict.fromkeys("![", markdown.link_start),
            **dict.fromkeys("*_~", markdown.emphasis),
        }

    @property
    def holding(self) -> bool:
        return _HELD_SENTENCE.match(self._cursor.shape, self._at) is not None

    def read(self, text: str, final: bool = False) -> list[Token]:
        """The tokens that are now certain; with `final`, all that are left."""
        cursor = self._cursor
        cursor.extend(text)
        cursor.final = final
        tokens: list[Token] = []
        with suppress(Starved):
            while self._at < len(cursor.text):
                self._at, found = self._next()
                tokens += found
        done = max(0, self._at - LONGEST_WORD)
        cursor.trim(done)
        self._at -= done
        return tokens

    def release(self) -> list[Token]:
        """Give up on the markup that holds a sentence back, but not on a tag that follows it."""
        tokens: list[Token] = []
        while self.holding:
            self._cursor.final = True
            self._at, found = self._next()
            tokens += found + self.read("")
        return tokens

    def _next(self) -> tuple[int, list[Token]]:
        cursor, at = self._cursor, self._at
        char = cursor.shape[at]
        if char == "\n":
            return at + 1, self._end_line()
        if self._before_words and char in _INDENT:
            return at + 1, [" "]
        found = self._markup(char)
        self._line_is_blank = False
        if found is None:
            words = _WORDS.match(cursor.shape, at + 1)
            end = words.end() if words else at + 1
            found = end, [cursor.text[at:end]]
        if any(token and isinstance(token, str | Comma) for token in found[1]):
            self._before_words = False
        return found

    def _markup(self, char: str) -> Found:
        cursor, at = self._cursor, self._at
        rule = None if self._markdown.fence else self._rules.get(char)
        if not (rule or self._before_words) or cursor.is_kept(at):
            return None
        found = self._markdown.line_prefix(cursor, at) if self._before_words else None
        return found or (rule(cursor, at) if rule else None)

    def _end_line(self) -> list[Token]:
        text, at = self._cursor.text, self._at
        if text.endswith("\r\n", 0, at + 1):
            return []
        joint = self._markdown.end_line(self._line_is_blank or text[at] in "\f\u2029")
        self._line_is_blank = self._before_words = True
        return [joint]
