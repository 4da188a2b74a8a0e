"""Turns text, whole or still arriving, into segments as soon as each is complete."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterable

from hayakoe_wyoming.engine.threads import pulled_in_threads
from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.segment import Segment
from hayakoe_wyoming.text.segmenter import Segmenter

Text = str | Iterable[str] | AsyncIterable[str]

MAX_CHARACTERS = 100_000
_GRACE_SECONDS = 0.15  # for the "?" that may follow a "!"
_SLICE = 64  # characters; a long text's first sentence must not wait for the rest


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TextError(f"The text is over {MAX_CHARACTERS:,} characters. Send it in parts.")


async def segments(text: Text, segmenter: Segmenter) -> AsyncGenerator[Segment, None]:
    chunks, length = _chunks(text), 0
    while True:
        arrival = asyncio.ensure_future(anext(chunks, None))
        try:
            if segmenter.holding and not (await asyncio.wait([arrival], timeout=_GRACE_SECONDS))[0]:
                for segment in segmenter.release():
                    yield segment
            chunk = await arrival
        finally:
            arrival.cancel()
        if chunk is None:
            break
        check_length(length := length + len(chunk))
        for start in range(0, len(chunk), _SLICE):
            for segment in segmenter.feed(chunk[start : start + _SLICE]):
                yield segment
            await asyncio.sleep(0)
    for segment in segmenter.finish():
        yield segment


async def _chunks(text: Text) -> AsyncIterator[str]:
    if isinstance(text, str):
        yield text
    else:
        async for chunk in text if isinstance(text, AsyncIterable) else pulled_in_threads(text):
            yield chunk
