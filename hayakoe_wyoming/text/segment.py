"""What the splitter hands on: a stretch of text that is spoken in one breath and one manner."""

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class Pronounced:
    """Text whose sound the writer gave, as kana with optional accent marks."""

    surface: str
    notation: str


@dataclass(frozen=True)
class Interpreted:
    """Text that the writer asked to have read as a date, as digits and so on."""

    text: str
    kind: str
    format: str | None = None


Part = str | Pronounced | Interpreted


@dataclass(frozen=True)
class Direction:
    """Markup in force. The numbers multiply the request's own settings."""

    rate: float = 1.0
    volume: float = 1.0
    pitch: float = 1.0
    range: float = 1.0
    voice: str | None = None
    style: str | None = None


class Joint(Enum):
    """How a segment follows the one before it."""

    INLINE = auto()  # the same sentence goes on: markup changed, or a run-on was cut
    SENTENCE = auto()
    PARAGRAPH = auto()


@dataclass(frozen=True)
class Segment:
    parts: tuple[Part, ...]  # empty for a break that ends the text
    joint: Joint = Joint.SENTENCE
    direction: Direction = Direction()
    break_s: float | None = None  # the exact pause before it, where the writer set one
