"""What the stages between raw text and sentences hand to each other."""

from dataclasses import dataclass

from hayakoe_wyoming.text.segment import Direction, Joint, Part


@dataclass(frozen=True)
class Tag:
    """An opening or closing tag. `<x/>` is one of each."""

    name: str
    attributes: dict[str, str]
    closing: bool = False


@dataclass(frozen=True)
class Comma:
    """A comma, if words stand on both sides: between table cells, after a list number."""


@dataclass(frozen=True)
class Pause:
    seconds: float


Token = str | Joint | Comma | Tag
Found = tuple[int, list[Token]] | None  # where a piece of markup ends, and what it stands for
Cue = Part | Joint | Comma | Pause | Direction  # tokens, once the tags have been understood
