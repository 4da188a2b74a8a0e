"""Sets a request's sentences going: reads each, renders it and queues its windows."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Hashable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples
from hayakoe_wyoming.audio.pitch import repitch
from hayakoe_wyoming.backends.base import PhoneSpan
from hayakoe_wyoming.engine.cache import Cache
from hayakoe_wyoming.engine.casting import Casting, Role
from hayakoe_wyoming.engine.jobs import Job, Listener
from hayakoe_wyoming.engine.options import Speech
from hayakoe_wyoming.engine.scheduler import Scheduler
from hayakoe_wyoming.engine.threads import in_thread, settled
from hayakoe_wyoming.text.frontend import FrontEnd, pronounce
from hayakoe_wyoming.text.segment import Direction, Joint, Segment
from hayakoe_wyoming.text.utterance import Utterance

Result = TypeVar("Result")

_LOGGER = logging.getLogger(__name__)
_MOST_PHONES = 360  # at normal speed: about half a minute, which bounds the flow's memory
_FEWEST_PHONES = 20
_BERT_WORK = 0.2  # rough costs, in the units of `Window.work`
_WORK_PER_CHARACTER = 0.03


@dataclass(frozen=True)
class Workshop:
    """What all requests share."""

    front_end: FrontEnd
    reader: Executor  # apart from the workers, so that a cached sentence never waits for them
    casting: Casting
    scheduler: Scheduler
    cache: Cache


@dataclass(frozen=True)
class Boundary:
    joint: Joint
    break_s: float | None
    prediction: Job[float] | None  # None where no pause is due, or the writer set it


@dataclass(frozen=True)
class Line:
    """An utterance on its way."""

    utterance: Utterance
    role: Role
    boundary: Boundary
    phones: Sequence[PhoneSpan]
    windows: Sequence[Job[Samples]]
    cache_key: Hashable


class Planner:
    def __init__(self, workshop: Workshop, request: Speech) -> None:
        self.listener = Listener()
        self.final_break: float | None = None  # known once `lines` has ended
        self._workshop = workshop
        self._request = request
        self._roles: dict[Direction, Role] = {}

    async def role(self, direction: Direction) -> Role:
        if direction not in self._roles:
            plain = self._roles.get(Direction())
            cast = partial(self._workshop.casting.role, self._request, direction, plain)
            role = await in_thread(cast)
            # Other voices are let go, so that markup cannot keep many loaded.
            self._roles = {d: r for d, r in self._roles.items() if d == Direction()}
            self._roles[direction] = role
        return self._roles[direction]

    async def lines(self, segments: AsyncIterable[Segment]) -> AsyncGenerator[Line, None]:
        previous: Line | None = None
        joint, break_s = Joint.INLINE, None
        async for segment in segments:
            # A segment with nothing to say hands its boundary on to the next.
            joint = max(joint, segment.joint, key=lambda kind: kind.value)
            if segment.break_s is not None:
                break_s = (break_s or 0.0) + segment.break_s
            role = await self.role(segment.direction)
            for utterance in await self._read(segment, role):
                _LOGGER.debug("%s says %s", role.about.name, utterance.kana)
                line = await self._line(previous, utterance, role, joint, break_s)
                yield line
                if previous is None:  # nothing may compete with the first sound
                    await settled(line.windows[0].future)
                previous, joint, break_s = line, Joint.INLINE, None
        self.final_break = break_s

    async def take(self, job: Job[Result]) -> Result:
        await settled(job.future)
        self._workshop.scheduler.forget(self.listener, job)
        return job.future.result()

    async def _read(self, segment: Segment, role: Role) -> list[Utterance]:
        slowness = max(1 / role.delivery.speed, 1) * max(role.delivery.comma_scale, 1)
        most = max(round(_MOST_PHONES / slowness), _FEWEST_PHONES)

        def analyse() -> list[Utterance]:
            key = self._workshop.front_end.look_up(segment.parts), most
            utterances: list[Utterance] = self._workshop.cache.get(key) or pronounce(*key)
            self._workshop.cache.put(key, utterances)
            return utterances

        return await asyncio.get_running_loop().run_in_executor(self._workshop.reader, analyse)

    async def _line(
        self,
        previous: Line | None,
        utterance: Utterance,
        role: Role,
        joint: Joint,
        break_s: float | None,
    ) -> Line:
        tune = role.speech["pitch"], role.speech["intonation"]
        key = (role.voice.key, utterance, role.delivery, tune)
        if cached := self._workshop.cache.get(key):
            phones, pieces = cached
            windows = [
                self._window(role, piece.copy, len(piece)).finished(piece) for piece in pieces
            ]
        else:
            phones, windows = await self._render(utterance, role)
            if tune != (1, 1):
                windows = [await self._repitched(windows, role)]
        prediction = None
        if previous and break_s is None:
            goes_on = joint == Joint.INLINE and not previous.utterance.words[-1].is_punctuation
            prediction = None if goes_on else self._prediction(previous, utterance)
        self._workshop.scheduler.submit(self.listener, *filter(None, [prediction]), *windows)
        return Line(utterance, role, Boundary(joint, break_s, prediction), phones, windows, key)

    async def _render(
        self, utterance: Utterance, role: Role
    ) -> tuple[Sequence[PhoneSpan], list[Job[Samples]]]:
        render = partial(role.voice.synthesizer.render, utterance, role.delivery)
        work = _BERT_WORK + _WORK_PER_CHARACTER * len(utterance.kana)
        threads = role.voice.synthesizer.threads
        job = Job(render, role.voice.pace, work, threads=threads)
        self._workshop.scheduler.submit(self.listener, job)
        rendering = await self.take(job)
        return rendering.phones, [
            self._window(role, window.decode, window.samples, window.work, threads)
            for window in rendering.windows
        ]

    async def _repitched(self, windows: Sequence[Job[Samples]], role: Role) -> Job[Samples]:
        """WORLD needs the whole sentence."""
        self._workshop.scheduler.submit(self.listener, *windows)
        whole = np.concatenate([await self.take(window) for window in windows])
        tune = role.speech["pitch"], role.speech["intonation"]
        run = partial(repitch, whole, role.voice.synthesizer.sample_rate, *tune)
        return self._window(role, run, len(whole))

    def _window(
        self,
        role: Role,
        run: Callable[[], Samples],
        samples: int,
        work: float = 0.0,
        threads: int = 1,
    ) -> Job[Samples]:
        seconds = samples / role.voice.synthesizer.sample_rate
        return Job(run, role.voice.pace, work, seconds, threads)

    def _prediction(self, previous: Line, utterance: Utterance) -> Job[float]:
        """The earlier sentence's voice decides."""
        voice, cache = previous.role.voice, self._workshop.cache
        arguments = previous.utterance, utterance, previous.role.delivery

        def predict() -> float:
            seconds = voice.synthesizer.pause(*arguments)
            cache.put((voice.key, arguments), seconds)
            return seconds

        job = Job(predict, voice.pace, _BERT_WORK, threads=voice.synthesizer.threads)
        known = cache.get((voice.key, arguments))
        return job if known is None else job.finished(known)
