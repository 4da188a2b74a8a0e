"""The real command in a process of its own, and the real Wyoming client."""

import asyncio
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
from wyoming.audio import AudioChunk
from wyoming.client import AsyncClient
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from hayakoe_wyoming import Audio

COMMAND = [sys.executable, "-m", "hayakoe_wyoming"]
PATIENCE = 60


def flags(setup):
    return ["--source", setup.source, "--data-dir", str(setup.data_dir), "--device", "cpu"]


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, timeout=PATIENCE, check=False, **options)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, process):
        self.process, self.log = process, ""
        threading.Thread(target=self._read_log, daemon=True).start()
        self.uri = self.wait_for(r"Listening on (\S+)")[1]

    def _read_log(self):
        for line in self.process.stderr:
            self.log += line

    def wait_for(self, pattern):
        eventually(lambda: re.search(pattern, self.log) or self.process.poll() is not None)
        match = re.search(pattern, self.log)
        assert match, self.log
        return match

    def ask(self, events, until):
        return asyncio.run(exchange(self.uri, events, until))

    def say(self, text, **voice):
        request = Synthesize(text, SynthesizeVoice(**voice) if voice else None)
        return audio_of(self.ask([request.event()], "audio-stop"))

    def voices(self):
        return Info.from_event(self.ask([Describe().event()], "info")[-1]).tts[0].voices


@contextmanager
def serving(*arguments, **options):
    command = [*COMMAND, "serve", "--uri", "tcp://127.0.0.1:0", *map(str, arguments)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
    try:
        yield Server(process)
    finally:
        process.kill()
        process.wait()


async def read_until(client, kind):
    """Up to that event, an error or the end of the connection."""
    events = []
    async with asyncio.timeout(PATIENCE):
        while event := await client.read_event():
            events.append(event)
            if event.type in (kind, "error"):
                break
    return events


async def exchange(uri, events, until):
    async with AsyncClient.from_uri(uri) as client:
        for event in events:
            await client.write_event(event)
        return await read_until(client, until)


def audio_of(events):
    assert events[-1].type != "error", events[-1].data
    chunks = [AudioChunk.from_event(event) for event in events if event.type == "audio-chunk"]
    samples = np.frombuffer(b"".join(chunk.audio for chunk in chunks), "<i2") / np.float32(32767)
    return Audio(samples, chunks[0].rate)
