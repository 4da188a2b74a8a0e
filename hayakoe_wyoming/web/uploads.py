"""Receives a voice's files into a temporary folder, and hands them to the library."""

import asyncio
import shutil
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PureWindowsPath

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from filelock import FileLock, Timeout

from hayakoe_wyoming.engine.threads import in_thread
from hayakoe_wyoming.voices.layout import AIVM, SAFETENSORS, suffix
from hayakoe_wyoming.voices.library import Library
from hayakoe_wyoming.voices.names import name_fault
from hayakoe_wyoming.voices.voice import Voice
from hayakoe_wyoming.web.messages import STALL_SECONDS, RequestError

MAX_UPLOAD_BYTES = 2 << 30
MAX_FILES = 16
_CHUNK_BYTES = 1 << 18

Piece = tuple[str, bytes]  # a file's name, and its next bytes


class Uploads:
    def __init__(self, library: Library, folder: Path) -> None:
        self._library, self._folder = library, folder

    def sweep(self) -> None:
        """Deletes what a crash left behind, unless another process is receiving."""
        if self._folder.exists():
            with suppress(RequestError), self._stage():
                pass

    async def receive(self, request: web.Request, name: str) -> Voice:
        """One thread does all the disk work, and so cleans up however the request ends."""
        if request.content_type != "multipart/form-data":
            raise RequestError("Send the files as multipart/form-data.", 415)
        _check_size(request.content_length or 0)
        loop, arriving = asyncio.get_running_loop(), _pieces(request)

        def pull() -> Piece | None:
            return asyncio.run_coroutine_threadsafe(_following(arriving), loop).result()

        return await in_thread(lambda: self._install(iter(pull, None), name.strip()))

    def _install(self, pieces: Iterator[Piece], name: str) -> Voice:
        with self._stage() as stage:
            size = 0
            for file_name, group in groupby(pieces, itemgetter(0)):
                with (stage / file_name).open("wb") as file:
                    for _, data in group:
                        size += file.write(data)
                        if shutil.disk_usage(stage).free < size:  # the library makes a copy
                            raise RequestError("The disk is too full. Free some space.", 507)
            models = (path for path in stage.iterdir() if suffix(path.name) in (AIVM, SAFETENSORS))
            return self._library.add_upload(stage, name or min(models, default=stage).stem)

    @contextmanager
    def _stage(self) -> Iterator[Path]:
        """An empty folder. The lock holds among processes too, and a killed one holds none."""
        stage = self._folder / "voice"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder / ".lock", timeout=0):
                shutil.rmtree(stage, ignore_errors=True)
                stage.mkdir()
                try:
                    yield stage
                finally:
                    shutil.rmtree(stage, ignore_errors=True)
        except Timeout:
            raise RequestError("Another upload is under way. Wait for it to end.", 429) from None
        except OSError as error:
            raise RequestError(f"Cannot write to {self._folder}: {error.strerror}.", 507) from error


async def _following(pieces: AsyncGenerator[Piece, None]) -> Piece | None:
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await anext(pieces, None)
    except TimeoutError:
        raise RequestError(f"Nothing arrived for {STALL_SECONDS:.0f} s.", 408) from None
    # aiohttp's multipart reader tells of some faults by assertion.
    except (ValueError, AssertionError, RuntimeError, HttpProcessingError, ConnectionError):
        raise RequestError("The upload is cut short or is not multipart/form-data.") from None


async def _pieces(request: web.Request) -> AsyncGenerator[Piece, None]:
    names: set[str] = set()
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader) or not part.filename:
            raise RequestError("Every part must be a file. Give the voice's name as ?name=.")
        name = PureWindowsPath(part.filename).name  # whichever slashes the client uses
        if fault := "it is sent twice" if name in names else name_fault(name):
            raise RequestError(f"The file {name[:80]!r} cannot be used: {fault}.")
        names.add(name)
        if len(names) > MAX_FILES:
            raise RequestError(f"Send at most {MAX_FILES} files: those of one voice.", 413)
        while not part.at_eof():
            yield name, bytes(await part.read_chunk(_CHUNK_BYTES))
            _check_size(request.content.total_bytes)


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise RequestError(f"The upload is over {MAX_UPLOAD_BYTES >> 30} GiB.", 413)
