"""Starts a server and sends it mixed requests, good and bad, from several clients. Linux only.

    python benchmarks/soak.py --source FOLDER --voice test-voice

Flags that it does not know go to `serve`. It fails if a valid request is lost, or if memory,
threads or descriptors still grow in the second half.
"""

import argparse
import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from wyoming.event import Event, async_read_event, async_write_event

from hayakoe_wyoming import Entry
from hayakoe_wyoming.text.dictionary.editing import delete_word, save_words

ROUNDS = 8
REPLY_SECONDS = 120
MEMORY_SLACK = 1.05
SENTENCES = (
    "気温は{}.5℃です。",
    "電池は残り{}%です。",
    "{}分のタイマーを始めました。",
    "**荷物**が{}個届きました！",
    "Wi-Fiに{}台つながっています。",
)
GARBAGE = (b"hello\n", b"[]\n", b"\xff\n", b'{"type":"synthesize","data_length":99999999}\n')
LONG_READING = "カキクケコサシスセソタチツテトナニヌネノ"


class Visit:
    """One connection. Each method is a kind of request, and raises if it is not answered well."""

    def __init__(self, streams, seed, dictionary):
        self.reader, self.writer = streams
        self.seed, self.random, self.dictionary = seed, random.Random(seed), dictionary

    async def whole(self):
        await self._say(self._text())

    async def streamed(self):
        text = self._text()
        await self._send("synthesize-start")
        for start in range(0, len(text), 3):
            await self._send("synthesize-chunk", text=text[start : start + 3])
        await self._say(text, is_stream=True)

    async def describe(self):
        await self._send("describe")
        await self._until("info")

    async def disconnect(self):
        await self._send("synthesize", text=self._text() * 20)
        if self.random.random() < 0.7:
            await self._until("audio-chunk")

    async def garbage(self):
        self.writer.write(self.random.choice(GARBAGE))
        await self._until("error")

    async def unknown_voice(self):
        await self._send("synthesize", text=self._text(), voice={"name": f"voice-{self.seed}"})
        await self._until("error")

    async def dictionary_edit(self):
        word = f"語{self.seed}"
        await asyncio.to_thread(save_words, self.dictionary, [Entry(word, "ア")])
        short = await self._say(word)
        await asyncio.to_thread(save_words, self.dictionary, [Entry(word, LONG_READING)])
        assert await self._say(word) > 2 * short, "the edit was not heard"
        await asyncio.to_thread(delete_word, self.dictionary, word)

    def _text(self):
        sentences = self.random.choices(SENTENCES, k=self.random.randint(1, 2))
        return "".join(sentence.format(self.random.randrange(1000)) for sentence in sentences)

    async def _say(self, text, is_stream=False):
        await self._send("synthesize", text=text)
        if is_stream:
            await self._send("synthesize-stop")
        audio = await self._until("synthesize-stopped" if is_stream else "audio-stop")
        assert any(audio), "the audio is silent"
        return len(audio)

    async def _send(self, kind, **data):
        await async_write_event(Event(kind, data), self.writer)

    async def _until(self, kind):
        audio = bytearray()
        while event := await async_read_event(self.reader):
            audio += event.payload or b""
            if event.type == kind:
                return audio
            assert event.type != "error", event.data["text"]
        raise ConnectionError(f"closed before {kind}")


MIX = {
    Visit.whole: 30,
    Visit.streamed: 30,
    Visit.describe: 10,
    Visit.disconnect: 12,
    Visit.garbage: 8,
    Visit.unknown_voice: 5,
    Visit.dictionary_edit: 5,
}


async def visit_all(port, seeds, clients, dictionary, tally):
    async def client():
        for seed in seeds:
            visit = Visit(await asyncio.open_connection("127.0.0.1", port), seed, dictionary)
            [kind] = visit.random.choices(list(MIX), list(MIX.values()))
            tally[kind.__name__] += 1
            try:
                await asyncio.wait_for(kind(visit), REPLY_SECONDS)
            except (AssertionError, OSError) as error:
                tally["lost"] += 1
                print(f"Request {seed} ({kind.__name__}): {error!r}")
            visit.writer.transport.abort()

    await asyncio.gather(*(client() for _ in range(clients)))


def usage_at_rest(pid):
    """Megabytes, threads and descriptors."""
    time.sleep(2)
    process = Path("/proc", str(pid))
    pages = int((process / "statm").read_text().split()[1])
    threads, descriptors = (len(list((process / name).iterdir())) for name in ("task", "fd"))
    return pages * os.sysconf("SC_PAGE_SIZE") >> 20, threads, descriptors


def soak(server, log, arguments, dictionary):
    while not (listening := re.search(r"Listening on \S+:(\d+)", log.read_text())):
        if server.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(0.1)
    tally, usages, size = Counter(lost=0), [], arguments.requests // ROUNDS
    print("requests  MB  threads  descriptors")
    for start in range(0, size * ROUNDS, size):
        seeds = iter(range(start, start + size))
        asyncio.run(visit_all(int(listening[1]), seeds, arguments.clients, dictionary, tally))
        usages.append(usage_at_rest(server.pid))
        print(start + size, *usages[-1], sep="\t", flush=True)
    print(", ".join(f"{count} {name}" for name, count in tally.most_common()))
    (memory, *counts), half = usages[-1], usages[ROUNDS // 2 - 1]
    is_flat = memory <= half[0] * MEMORY_SLACK and all(map(int.__le__, counts, half[1:]))
    errors = [line for line in log.read_text().splitlines() if " ERROR " in line]
    print(*errors, "Flat." if is_flat else "Still growing.", sep="\n")
    return is_flat and not errors and not tally["lost"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=8)
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as data:
        log = Path(data, "log")
        own = ["--uri", "tcp://127.0.0.1:0", "--data-dir", data]
        command = [sys.executable, "-m", "hayakoe_wyoming", "serve", *flags, *own]
        with log.open("w") as file, subprocess.Popen(command, stderr=file) as server:
            try:
                return 0 if soak(server, log, arguments, Path(data, "dictionary.yaml")) else 1
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
