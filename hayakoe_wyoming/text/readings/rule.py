"""What the reading rules are made of."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

Match = re.Match[str]
Rule = Callable[[str], str]

HELD = "\ufffc"  # stands for a word whose sound is settled, while the rules run
NUMBER = r"(?<![\d.])\d++(?:\.\d++)?+"
_CONTEXT = 16  # how many characters around a match may decide its reading
_WIDE = {code: code + 0xFEE0 for code in range(ord("0"), ord("Z") + 1)}


@dataclass(frozen=True)
class Fixed:
    """A word whose sound is settled. With no accent, it gets a likely one and may compound."""

    surface: str
    kana: str
    accent: int | None = None


Piece = str | Fixed


def rule(pattern: str, replacement: str | Callable[[Match], str]) -> Rule:
    return partial(re.compile(pattern, re.ASCII).sub, replacement)


def follows(match: Match, pattern: str) -> bool:
    """Whether the pattern is found shortly before the match; `$` is where the match starts."""
    start = match.start()
    return bool(re.search(pattern, match.string[max(0, start - _CONTEXT) : start].rstrip()))


def precedes(match: Match, pattern: str) -> bool:
    """Whether the pattern comes straight after the match."""
    return bool(re.match(pattern, match.string[match.end() : match.end() + _CONTEXT].lstrip()))


def spelled(characters: str) -> str:
    """Mark letters and digits to be said one by one, by making them full-width.

    No other full-width ones outlive normalisation, and no rule matches these.
    """
    return characters.upper().translate(_WIDE)


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


def table(name: str) -> list[list[str]]:
    """The rows of one of the tab-separated tables in this package."""
    lines = files(__package__).joinpath("tables", f"{name}.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("# ")]


def lookup_table(name: str) -> dict[str, str]:
    """A table whose rows are some spellings, with spaces between them, and their reading."""
    return {key: reading for keys, reading in table(name) for key in keys.split()}
