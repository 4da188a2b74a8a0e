"""Columns that line up although some characters are twice as wide."""

import unicodedata
from collections.abc import Sequence


def print_table(rows: Sequence[Sequence[str]]) -> None:
    cells = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (c + " " * (width - _width(c)) for c, width in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip())


def _printable(text: str) -> str:
    """Other people's files supply some cells, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
