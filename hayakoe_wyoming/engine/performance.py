"""Speaks one request: joins its lines with their pauses, and lets each out when it is safe to."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

import numpy as np

from hayakoe_wyoming.audio.joiner import ONSET_SECONDS, Gap, Joiner
from hayakoe_wyoming.audio.level import USUAL_PEAK
from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.audio.shaper import Shaper
from hayakoe_wyoming.engine.intake import Text, segments
from hayakoe_wyoming.engine.jobs import Job
from hayakoe_wyoming.engine.options import Speech
from hayakoe_wyoming.engine.planner import Line, Planner, Workshop
from hayakoe_wyoming.engine.result import Audio, Phone, Sentence
from hayakoe_wyoming.engine.threads import read_ahead, settled
from hayakoe_wyoming.text.segment import Direction, Joint
from hayakoe_wyoming.text.segmenter import Segmenter
from hayakoe_wyoming.text.utterance import PUNCTUATION

_LEAST_PAUSE = 0.08
_BRIEF_SILENCE = 0.1  # the answer to text with nothing to say
_SILENCE_LEVEL = 0.02 * USUAL_PEAK


async def perform(workshop: Workshop, text: Text, request: Speech) -> AsyncGenerator[Audio, None]:
    planner = Planner(workshop, request)
    role = await planner.role(Direction())
    rate = role.speech["sample_rate"] or role.voice.synthesizer.sample_rate
    try:
        async with aclosing(_Performance(workshop, planner, role.speech, rate).run(text)) as chunks:
            async for chunk in chunks:
                if len(chunk.samples):
                    planner.listener.sent(chunk.seconds)
                    yield chunk
    finally:
        workshop.scheduler.dismiss(planner.listener)


class _Performance:
    def __init__(self, workshop: Workshop, planner: Planner, speech: Speech, rate: int) -> None:
        self._workshop = workshop
        self._planner = planner
        self._speech = speech
        self._rate = rate
        self._joiner = Joiner(rate)

    async def run(self, text: Text) -> AsyncGenerator[Audio, None]:
        # A slow speaker can wake while the first sentence is made.
        early = Gap.exactly(self._speech["silence_before"] - ONSET_SECONDS)
        yield Audio(self._joiner.bridge(early), self._rate)
        previous = None
        source = segments(text, Segmenter(self._workshop.front_end.dictionary.surfaces()))
        async with aclosing(source), aclosing(read_ahead(self._planner.lines(source))) as lines:
            async for line in lines:
                self._joiner.start_sentence(await self._gap(previous, line))
                async for chunk in self._paced(line):
                    yield chunk
                previous = line
        least, final = 0 if previous else _BRIEF_SILENCE, self._planner.final_break
        if final is None:
            ending = Gap(max(self._speech["silence_after"], least))
        else:
            ending = Gap.exactly(max(final, least))
        yield Audio(self._joiner.bridge(ending), self._rate)

    async def _gap(self, previous: Line | None, line: Line) -> Gap:
        boundary = line.boundary
        if previous is None:
            seconds = self._speech["silence_before"] + (boundary.break_s or 0)
            return Gap(seconds, max(seconds, ONSET_SECONDS))
        if boundary.prediction is None:
            return Gap.exactly(ONSET_SECONDS if boundary.break_s is None else boundary.break_s)
        speech = previous.role.speech
        seconds = max(await self._planner.take(boundary.prediction), _LEAST_PAUSE)
        if boundary.joint == Joint.PARAGRAPH:
            seconds += speech["paragraph_pause"]
        # A voice's own gap may run over its prediction; it is trimmed only if the user asks.
        scale = 1.0 if boundary.joint == Joint.INLINE else speech["pause_scale"]
        return Gap.exactly(seconds * scale) if scale < 1 else Gap(seconds * scale)

    async def _paced(self, line: Line) -> AsyncGenerator[Audio, None]:
        """A late start is better than a stutter, so the start waits until the rest will keep up."""
        listener = self._planner.listener
        held: list[Samples] = []
        remaining = list(line.windows)
        async for samples in self._joined(line):
            held.append(samples)
            listener.held_seconds += len(samples) / self._rate
            del remaining[0]
            is_starting = not listener.is_mid_sentence
            if is_starting and (self._joiner.awaits_sound or not await self._can_start(remaining)):
                continue
            listener.is_mid_sentence = bool(remaining)
            sentences = (self._sentence(line),) if is_starting else ()
            yield Audio(np.concatenate(held), self._rate, sentences)
            held.clear()

    async def _can_start(self, remaining: Sequence[Job[Samples]]) -> bool:
        """False if the next window comes first; that tells more about the host's speed."""
        while (wait := self._workshop.scheduler.wait_needed(self._planner.listener, remaining)) > 0:
            await settled(remaining[0].future, wait)
            if remaining[0].future.done():
                return False
        return True

    async def _joined(self, line: Line) -> AsyncGenerator[Samples, None]:
        """What each window adds to the output."""
        synthesizer, volume = line.role.voice.synthesizer, line.role.speech["volume"]
        shaper = Shaper(synthesizer.gain * volume, synthesizer.sample_rate, self._rate)
        ending = max((s.start for s in line.phones if s.phone not in PUNCTUATION), default=0)
        pieces: list[Samples] = []
        for window in line.windows:
            pieces.append(await self._planner.take(window))
            is_last = window is line.windows[-1]
            if is_last:
                size = sum(piece.nbytes for piece in pieces)
                self._workshop.cache.put(line.cache_key, (line.phones, pieces), size)
            may_end = sum(map(len, pieces)) > ending
            samples = shaper.feed(pieces[-1], is_last=is_last)
            yield self._joiner.feed(samples, _SILENCE_LEVEL * volume, may_end=may_end)

    def _sentence(self, line: Line) -> Sentence:
        offset, rate = (
            self._joiner.sentence_start / self._rate,
            line.role.voice.synthesizer.sample_rate,
        )
        phones = (
            Phone(span.phone, max(offset + span.start / rate, 0), max(offset + span.stop / rate, 0))
            for span in line.phones
            if span.phone not in PUNCTUATION
        )
        return Sentence(line.utterance.kana, tuple(phones))
