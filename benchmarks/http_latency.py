"""First audio over HTTP against Wyoming, and `describe` while a voice is uploaded."""

import asyncio
import json
import socket
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from time import perf_counter

import httpx2
import numpy as np
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe

from benchmarks import peers
from benchmarks.texts import ANNOUNCEMENTS

TEXT = ANNOUNCEMENTS[0]
ROUNDS = 31
WAV_HEADER_BYTES = 44


def over_wyoming(server: peers.Ours) -> float:
    with server.request(TEXT) as chunks:
        return min(arrival for arrival, _, _ in chunks)


def over_http(port: int, form: str) -> float:
    body = json.dumps({"input": TEXT, "voice": "alloy", "response_format": form})
    start = perf_counter()
    with closing(HTTPConnection("127.0.0.1", port)) as link:
        link.request("POST", "/v1/audio/speech", body)
        response = link.getresponse()
        response.read(WAV_HEADER_BYTES + 1)
        arrival = perf_counter() - start
        if response.status != 200 or not response.read():
            raise RuntimeError(f"The answer was {response.status}.")
        return arrival


def first_audio(server: peers.Ours, port: int) -> None:
    ways = {"Wyoming": partial(over_wyoming, server)}
    ways |= {form: partial(over_http, port, form) for form in ("wav", "pcm", "mp3")}
    times = np.array([[way() for way in ways.values()] for _ in range(1 + ROUNDS)])[1:] * 1e3
    for name, column in zip(ways, times.T, strict=True):
        behind = np.median(column - times[:, 0])
        print(f"{name}: first audio after {np.median(column):.1f} ms ({behind:+.1f} in its round)")


async def describe(port: int) -> float:
    await asyncio.sleep(0.01)
    start = perf_counter()
    async with AsyncTcpClient("127.0.0.1", port) as client:
        await client.write_event(Describe().event())
        await client.read_event()
    return (perf_counter() - start) * 1e3


def describe_during_upload(server: peers.Ours, port: int, arguments: Namespace) -> None:
    paths = [*(arguments.models / "pytorch/speakers" / arguments.voice).iterdir()]
    url, query = f"http://127.0.0.1:{port}/api/voices", {"name": "uploaded"}
    idle, busy = [asyncio.run(describe(server.port)) for _ in range(50)], []
    before, start = server.memory_mb("VmRSS"), perf_counter()
    with httpx2.Client(params=query, timeout=300, trust_env=False) as http, ExitStack() as stack:
        files = [("file", stack.enter_context(path.open("rb"))) for path in paths]
        sent = stack.enter_context(ThreadPoolExecutor()).submit(http.post, url, files=files)
        peak = before
        while not sent.done():
            busy.append(asyncio.run(describe(server.port)))
            peak = max(peak, server.memory_mb("VmRSS"))
        seconds = perf_counter() - start
        sent.result().raise_for_status()
        http.delete(url).raise_for_status()
    size = sum(path.stat().st_size for path in paths) / 1e6
    print(f"upload: {size:.0f} MB in {seconds:.1f} s, with {peak - before:.0f} MB more resident")
    for name, times in (("idle", idle), ("during it", busy)):
        print(f"describe, {name}: median {np.median(times):.1f} ms, worst {max(times):.1f} ms")


def main() -> None:
    parser = peers.parser(__doc__, with_upstream=False)
    parser.add_argument("--cache-mb", default="0", help="with a cache, only the transport is timed")
    arguments = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = "--http", f"127.0.0.1:{port}", "--cache-mb", arguments.cache_mb, "--seed", "1"
    with peers.ours(arguments, *flags) as server:
        server.say(TEXT)
        first_audio(server, port)
        describe_during_upload(server, port, arguments)


if __name__ == "__main__":
    main()
