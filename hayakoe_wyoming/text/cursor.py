"""Look-ahead over text that is still arriving.

Rules read through a Cursor as if the text were whole. Reading past what has arrived raises Starved,
and the rule is tried again when there is more. So long as a rule changes no state before its last
read, the way the text was cut into chunks cannot change the result.
"""

import re

from hayakoe_wyoming.text.kept_words import KeptWords

# Full-width ～, ｀ and ＼ are left alone: they are prose and faces, never Markdown.
_SHAPES = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F) if chr(code) not in "~`\\"}
    | dict(zip("｡､｢｣･‼⁉⁇⁈", "。、「」・!!??", strict=True))
    | dict.fromkeys("\t\u3000\xa0", " ")
    | dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n")
)

SPACES = re.compile(" *")


def shape_of(text: str) -> str:
    """The text, as long as it was, with one spelling for each mark, space and line end."""
    return text.translate(_SHAPES)


def is_latin(char: str) -> bool:
    return char.isascii() and char.isalnum()


class Starved(Exception):
    """The answer depends on text that has not arrived."""


class Cursor:
    def __init__(self, kept: KeptWords) -> None:
        self.text = ""
        self.shape = ""
        self.final = False  # whether to decide now, as if no more text could come
        self._kept = kept

    def extend(self, text: str) -> None:
        self.text += text
        self.shape += shape_of(text)

    def trim(self, start: int, end: int | None = None) -> None:
        self.text = self.text[start:end]
        self.shape = self.shape[start:end]

    def char(self, at: int) -> str:
        """The shape of one character. Beyond either end of the text there is a line end."""
        if 0 <= at < len(self.shape):
            return self.shape[at]
        if at >= 0:
            self._wait()
        return "\n"

    def has(self, literal: str, at: int) -> bool:
        """Whether `literal`, which is in lower case, stands here in either case."""
        return all(self.char(at + index).lower() == char for index, char in enumerate(literal))

    def skip(self, pattern: re.Pattern[str], at: int, limit: int = 200) -> int:
        """Where a run ends. `pattern` must also match every beginning of what it matches."""
        match = pattern.match(self.shape, at, at + limit)
        end = match.end() if match else at
        if len(self.shape) <= end < at + limit:
            self._wait()
        return end

    def is_kept(self, at: int, lead: int = 0) -> bool:
        """Whether this character, with `lead` before it, is in a dictionary word."""
        covered = self._kept.cover(self.text, at, lead)
        if covered is None:
            self._wait()
        return bool(covered)

    def _wait(self) -> None:
        if not self.final:
            raise Starved
