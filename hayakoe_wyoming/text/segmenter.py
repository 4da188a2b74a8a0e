"""Turns a stream of text into segments."""

import re

from hayakoe_wyoming.text.segment import Segment

_SENTENCE = re.compile(r".{0,120}?(?:[。\n]|[!?！？]+(?=[^!?！？]))|.{120}(?=.)", re.DOTALL)


class Segmenter:
    """Cuts one text, which may arrive in chunks, into segments."""

    def __init__(self, keep: frozenset[str] = frozenset()) -> None:
        self._keep = keep
        self._buffer = ""

    def feed(self, chunk: str) -> list[Segment]:
        self._buffer += chunk
        sentences, position = [], 0
        while match := _SENTENCE.match(self._buffer, position):
            sentences.append(match[0])
            position = match.end()
        self._buffer = self._buffer[position:]
        return _segments(sentences)

    def finish(self) -> list[Segment]:
        rest, self._buffer = self._buffer, ""
        return _segments([rest])

    @property
    def holding(self) -> bool:
        return self._buffer.endswith(tuple("!?！？"))

    def release(self) -> list[Segment]:
        return self.finish() if self.holding else []


def _segments(sentences: list[str]) -> list[Segment]:
    return [Segment((text.strip(),)) for text in sentences if any(map(str.isalnum, text))]
