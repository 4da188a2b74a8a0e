"""Speech as a stream of bytes, in each format that clients can ask for."""

import asyncio
import base64
import struct
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from dataclasses import asdict, dataclass

from hayakoe_wyoming.audio.pcm import SAMPLE_BYTES
from hayakoe_wyoming.engine.result import Audio
from hayakoe_wyoming.web.messages import described, to_json

_UNKNOWN_LENGTH = 0xFFFFFFFF
_MP3_KILOBITS = 96


@dataclass(frozen=True)
class Format:
    content_type: str
    encode: Callable[[int, AsyncIterator[Audio]], AsyncGenerator[bytes, None]]  # takes the rate
    sample_rate: int | None = None  # for a format that does not say its own


async def _pcm(_: int, chunks: AsyncIterator[Audio]) -> AsyncGenerator[bytes, None]:
    async for chunk in chunks:
        yield chunk.pcm()


async def _wav(rate: int, chunks: AsyncIterator[Audio]) -> AsyncGenerator[bytes, None]:
    form = struct.pack("<IHHIIHH", 16, 1, 1, rate, rate * SAMPLE_BYTES, SAMPLE_BYTES, 16)
    length = struct.pack("<I", _UNKNOWN_LENGTH)
    yield b"RIFF" + length + b"WAVEfmt " + form + b"data" + length
    async for chunk in chunks:
        yield chunk.pcm()


async def _mp3(rate: int, chunks: AsyncIterator[Audio]) -> AsyncGenerator[bytes, None]:
    import lameenc

    encoder = lameenc.Encoder()
    encoder.set_channels(1)
    encoder.set_in_sample_rate(rate)
    encoder.set_bit_rate(_MP3_KILOBITS)
    encoder.set_quality(5)
    encoder.silence()
    async for chunk in chunks:
        pcm, step = chunk.pcm(), rate // 2 * SAMPLE_BYTES  # so a long chunk's start is not held up
        for start in range(0, len(pcm), step):
            yield bytes(await asyncio.to_thread(encoder.encode, pcm[start : start + step]))
    yield bytes(encoder.flush())


async def _lines(rate: int, chunks: AsyncIterator[Audio]) -> AsyncGenerator[bytes, None]:
    """The last line tells how it ended, since Home Assistant's proxy hides a cut connection."""
    try:
        async for chunk in chunks:
            audio = base64.b64encode(chunk.pcm()).decode()
            sentences = [*map(asdict, chunk.sentences)]
            yield to_json({"sample_rate": rate, "sentences": sentences, "audio": audio})
    except Exception as error:
        yield to_json(described(error)[0])
    else:
        yield to_json({"done": True})


JSON_LINES = Format("application/x-ndjson", _lines)
OPENAI_FORMATS = {
    "mp3": Format("audio/mpeg", _mp3),
    "wav": Format("audio/wav", _wav),
    "pcm": Format("audio/pcm", _pcm, 24000),
}
