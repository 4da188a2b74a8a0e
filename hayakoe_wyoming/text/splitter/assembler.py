"""The last stage: makes segments of a sentence, one for each stretch spoken in the same manner."""

import unicodedata
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.cursor import shape_of
from hayakoe_wyoming.text.kept_words import KeptWords
from hayakoe_wyoming.text.segment import Direction, Joint, Part, Segment
from hayakoe_wyoming.text.splitter.quotes import CLOSERS

LONGEST_SILENCE_S = 300

_STRAY = "。!? " + CLOSERS.replace("”", "")  # these begin no sentence; an IME opens with ” too
_TRAILING = _STRAY + "”.、,:;…"  # these stay with the words before them


class Cell(NamedTuple):
    """One character, with the markup in force and the break that stands before it."""

    part: Part
    direction: Direction
    pause: float | None


@dataclass
class _Stretch:
    parts: list[Part] = field(default_factory=list)
    manner: Segment | None = None  # set by the first character that can be spoken


def add_pauses(first: float | None, second: float | None) -> float | None:
    if first is None or second is None:
        return second if first is None else first
    total = round(first + second, 6)
    if total > LONGEST_SILENCE_S:
        raise TextError(f"<break> tags in a row come to over {LONGEST_SILENCE_S} s: remove some")
    return total


class Assembler:
    def __init__(self, kept: KeptWords) -> None:
        self._kept = kept
        self._joint: Joint | None = None  # None until something has been said
        self._pause: float | None = None

    def assemble(self, text: str, cells: list[Cell], next_joint: Joint) -> list[Segment]:
        stretches = [_Stretch()]
        for at, (cell, char) in enumerate(zip(cells, shape_of(text), strict=True)):
            self._pause = add_pauses(self._pause, cell.pause)
            stretch = stretches[-1]
            if stretch.manner and char not in _TRAILING and self._differs(cell, stretch.manner):
                stretches.append(stretch := _Stretch())
            if not stretch.manner and cell.part and self._is_speakable(text, at):
                joint = self._joint or Joint.SENTENCE
                stretch.manner = Segment((), joint, cell.direction, self._pause)
                self._joint, self._pause = Joint.INLINE, None
            if stretch.manner or stretch.parts or char not in _STRAY:
                stretch.parts.append(cell.part)
        if len(stretches) > 1 and not stretches[-1].manner:
            stretches[-2].parts += stretches[-1].parts
        if self._joint and next_joint.value > self._joint.value:
            self._joint = next_joint
        return [
            replace(each.manner, parts=_joined(each.parts)) for each in stretches if each.manner
        ]

    def finish(self, pause: float | None) -> list[Segment]:
        pause, self._pause = add_pauses(self._pause, pause), None
        return [] if pause is None else [Segment((), break_s=pause)]

    def _differs(self, cell: Cell, manner: Segment) -> bool:
        return self._pause is not None or cell.direction != manner.direction

    def _is_speakable(self, text: str, at: int) -> bool:
        letters = unicodedata.normalize("NFKC", text[at])  # ℃ and ㎏ hold letters too
        return (
            any(letter.isalnum() and letter != "ー" for letter in letters)
            or self._kept.includes(text[at])
            or bool(self._kept.cover(text, at))
        )


def _joined(characters: list[Part]) -> tuple[Part, ...]:
    parts: list[Part] = []
    for part in characters:
        if parts and isinstance(parts[-1], str) and isinstance(part, str):
            parts[-1] += part
        else:
            parts.append(part)
    if isinstance(parts[0], str):
        parts[0] = parts[0].lstrip()
    if isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    return tuple(part for part in parts if part)
