"""The second stage: turns HTML and SSML tags into boundaries, pauses, directions and readings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.markup.elements import CELLS, PARAGRAPHS, SENTENCES
from hayakoe_wyoming.text.markup.tokens import Comma, Cue, Pause, Tag, Token
from hayakoe_wyoming.text.markup.values import break_seconds, with_prosody
from hayakoe_wyoming.text.segment import Direction, Interpreted, Joint, Part, Pronounced

DEEPEST_NESTING = 32
LONGEST_READING = 120
LONGEST_NOTATION = 240

# Elements that say how to read their content, and the attribute that says it.
_READINGS = {"sub": "alias", "say-as": "interpret-as", "phoneme": "ph"}


class Director:
    def __init__(self) -> None:
        self._open: list[tuple[str, Direction]] = []
        self._reading: Tag | None = None
        self._content = ""

    def direct(self, tokens: Iterable[Token]) -> Iterator[Cue]:
        for token in tokens:
            if self._reading:
                yield from self._collect(self._reading, token)
            elif isinstance(token, Tag):
                yield from _layout(token)
                yield from self._close(token.name) if token.closing else self._start(token)
            else:
                yield token

    def finish(self) -> None:
        if self._reading:
            name = self._reading.name
            raise TextError(f"<{name}> is never closed: add </{name}> after its words")

    @property
    def _direction(self) -> Direction:
        return self._open[-1][1] if self._open else Direction()

    def _start(self, tag: Tag) -> Iterator[Cue]:
        if tag.name == "break":
            yield Pause(break_seconds(tag))
        elif tag.name in ("prosody", "voice"):
            if len(self._open) == DEEPEST_NESTING:
                raise TextError(
                    f"<{tag.name}> is nested more than {DEEPEST_NESTING} deep: close earlier tags"
                )
            change = with_prosody if tag.name == "prosody" else _with_voice
            self._open.append((tag.name, change(self._direction, tag)))
            yield self._direction
        elif tag.name in _READINGS:
            if _READINGS[tag.name] in tag.attributes:
                self._reading, self._content = tag, ""
            elif tag.name != "sub" or tag.attributes.keys() - {"class", "id", "style"}:
                # A bare <sub> is HTML's subscript.
                raise TextError(f'<{tag.name}> needs the attribute {_READINGS[tag.name]}="…"')

    def _close(self, name: str) -> Iterator[Cue]:
        depths = [depth for depth, (opened, _) in enumerate(self._open) if opened == name]
        if depths or name == "speak":
            del self._open[max(depths, default=0) :]
            yield self._direction

    def _collect(self, reading: Tag, token: Token) -> Iterator[Cue]:
        if not isinstance(token, Tag):
            self._content = (self._content + (token if isinstance(token, str) else " ")).lstrip()
            if self._content[LONGEST_READING:].strip():
                raise TextError(
                    f"<{reading.name}> holds over {LONGEST_READING} characters: close it sooner"
                )
            self._content = self._content[:LONGEST_READING]
        elif token.closing and token.name == reading.name:
            self._reading = None
            yield _read_as(reading, self._content.rstrip())


def _layout(tag: Tag) -> Iterator[Cue]:
    if tag.name in PARAGRAPHS:
        yield Joint.PARAGRAPH
    elif tag.name in SENTENCES:
        yield Joint.SENTENCE
    elif tag.name in CELLS:
        yield Comma()
    elif tag.name == "img":
        yield tag.attributes.get("alt", "")


def _with_voice(outer: Direction, tag: Tag) -> Direction:
    name, style = tag.attributes.get("name"), tag.attributes.get("style")
    if name:  # another voice need not have the outer one's style
        return replace(outer, voice=name, style=style or None)
    return replace(outer, style=style or outer.style)


def _read_as(tag: Tag, content: str) -> Part:
    value = tag.attributes[_READINGS[tag.name]]
    if tag.name == "sub":
        return value
    if tag.name == "phoneme":
        if len(value) > LONGEST_NOTATION:
            raise TextError(f"<phoneme> has a ph of over {LONGEST_NOTATION} characters: divide it")
        return Pronounced(content, value)
    return Interpreted(content, value, tag.attributes.get("format")) if content else ""
