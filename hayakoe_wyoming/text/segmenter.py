"""Turns a stream of text into segments.

    MarkupReader   text      -> words, boundaries and tags
    Director       tags      -> pauses, directions and given readings
    Splitter       all those -> sentences, which its Assembler makes into segments

Each stage waits only where it has to, and for a bounded stretch of text.
"""

from hayakoe_wyoming.text.kept_words import kept_words
from hayakoe_wyoming.text.markup.director import Director
from hayakoe_wyoming.text.markup.reader import MarkupReader
from hayakoe_wyoming.text.markup.tokens import Token
from hayakoe_wyoming.text.segment import Segment
from hayakoe_wyoming.text.splitter.sentences import Splitter

_SLICE = 1024  # keeps the stages' buffers small, however large a chunk is


class Segmenter:
    """Cuts one text into segments: the same ones, however the text is cut into chunks.

    Words in `keep` are neither split nor taken for markup. Bad SSML raises TextError.
    """

    def __init__(self, keep: frozenset[str] = frozenset()) -> None:
        kept = kept_words(keep)
        self._reader = MarkupReader(kept)
        self._director = Director()
        self._splitter = Splitter(kept)

    def feed(self, chunk: str) -> list[Segment]:
        """The segments that this chunk completes."""
        segments = []
        for start in range(0, len(chunk), _SLICE):
            segments += self._split(self._reader.read(chunk[start : start + _SLICE]))
        return segments

    def finish(self) -> list[Segment]:
        """All that is left, now that the text has ended."""
        segments = self._split(self._reader.read("", final=True))
        self._director.finish()
        return [*segments, *self._splitter.finish()]

    @property
    def holding(self) -> bool:
        """Whether a sentence that looks finished is only waiting for what follows it."""
        return self._reader.holding or self._splitter.holding

    def release(self) -> list[Segment]:
        """Stop waiting: the held sentences. An unfinished one stays."""
        return [*self._split(self._reader.release()), *self._splitter.release()]

    def _split(self, tokens: list[Token]) -> list[Segment]:
        cues = self._director.direct(tokens)
        return [segment for cue in cues for segment in self._splitter.add(cue)]
