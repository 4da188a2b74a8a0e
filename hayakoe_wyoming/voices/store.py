"""Folders that we fill and may delete. An item is whole or absent, even after a kill."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hayakoe_wyoming.errors import DownloadError, ModelError
from hayakoe_wyoming.voices.source import File, Source

Progress = Callable[[str, int, int], None]  # file name, bytes done, bytes in all

MAX_FILE_BYTES = 4 << 30


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._partial = folder / ".partial"
        self._trash = folder / ".trash"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Admits one writer among all threads and processes; a killed one holds no lock."""
        from filelock import FileLock  # slow to import, and most starts write nothing

        with self._explained():
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                yield

    @contextmanager
    def staged(self, name: str, content: object) -> Iterator[Path]:
        """A hidden folder that becomes the item `name` if the block succeeds. Needs the lock.

        After a failed download it is kept, for the next try at the same `content`.
        """
        stage = self._partial / hashlib.sha256(repr((name, content)).encode()).hexdigest()[:16]
        for stale in self._partial.glob("*"):
            if stale != stage:
                shutil.rmtree(stale, ignore_errors=True)
        stage.mkdir(parents=True, exist_ok=True)
        try:
            yield stage
        except (ModelError, OSError):  # no use, or the disk is full and needs the room
            shutil.rmtree(stage, ignore_errors=True)
            raise
        self.delete(name)
        stage.rename(self.folder / name)

    def delete(self, name: str) -> bool:
        """Whether there was such an item."""
        if not (self.folder / name).exists():
            return False
        with self._explained(), suppress(FileNotFoundError):
            self._trash.mkdir(exist_ok=True)
            (self.folder / name).rename(self._trash / uuid.uuid4().hex)
        for item in self._trash.glob("*"):
            shutil.rmtree(item, ignore_errors=True)
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DownloadError(
                f"Cannot write to {self.folder}: {error.strerror or error}. "
                "Free some space, or check the data folder's permissions."
            ) from error


def contents(source: Source, paths: Sequence[str]) -> list[tuple[str, File]]:
    return [(path, source.stat(path)) for path in paths]


def copy_file(source: Source, path: str, target: Path, progress: Progress | None) -> None:
    """Copies a source's file, going on from what the target already holds."""
    file, where = source.stat(path), source.where(path)
    if file.size > MAX_FILE_BYTES:
        raise ModelError(f"{where} is over {MAX_FILE_BYTES >> 30} GiB. Check that it is a voice.")
    with (
        target.open("ab") as output,
        _reporter(target.name, output.tell(), file.size, progress) as report,
    ):
        for chunk in _chunks(source, path, output.tell(), file.size):
            output.write(chunk)
            report(output.tell())
        output.flush()
        os.fsync(output.fileno())
    if not _is_intact(target, file):
        target.unlink()
        raise DownloadError(f"{where} arrived damaged or changed on the way. Try again.")
    # Container images keep whole seconds only, and the time is part of the fingerprint.
    seconds = int(target.stat().st_mtime)
    os.utime(target, (seconds, seconds))


def _chunks(source: Source, path: str, offset: int, size: int) -> Iterator[bytes]:
    """The rest of a file. A cut connection is taken up again for as long as that gains ground."""
    while offset < size:
        start = offset
        try:
            for chunk in source.read(path, offset):
                yield chunk
                offset += len(chunk)
                if offset > size:
                    break
        except DownloadError:
            if offset == start:
                raise
        else:
            return


def _is_intact(target: Path, file: File) -> bool:
    if target.stat().st_size != file.size:
        return False
    with target.open("rb") as content:
        return not file.sha256 or hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


@contextmanager
def _reporter(
    name: str, done: int, total: int, progress: Progress | None
) -> Iterator[Callable[[int], None]]:
    if progress:
        progress(name, done, total)
        yield lambda done: progress(name, done, total)
        return
    from tqdm import tqdm  # as for filelock

    with tqdm(
        desc=name,
        initial=done,
        total=total,
        unit="B",
        unit_scale=True,
        disable=total < 1 << 20,
        mininterval=0.1 if os.isatty(2) else 10,  # a log needs only a line now and then
    ) as bar:
        yield lambda done: bar.update(done - bar.n)
