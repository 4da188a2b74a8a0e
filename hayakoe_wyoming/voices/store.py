"""Folders that we fill and may delete. An item is whole or absent, even after a kill."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from hayakoe_wyoming.errors import DownloadError, ModelError
from hayakoe_wyoming.voices.source import File, Listing, Source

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


def copy_files(
    source: Source, listing: Listing, targets: Mapping[str, Path], progress: Progress | None
) -> None:
    """Copies listed files to their targets, going on from what those already hold."""
    for path, target in targets.items():
        file, where = listing.files[path], listing.where(path)
        if file.size > MAX_FILE_BYTES:
            raise ModelError(
                f"{where} is over {MAX_FILE_BYTES >> 30} GiB. Check that it is a voice."
            )
        with _reporter(target.name, file.size, progress) as report:
            _receive(source, path, file, target, report)
        if not _is_intact(target, file):
            target.unlink()
            raise DownloadError(f"{where} arrived damaged or changed on the way. Try again.")
        # Container images keep whole seconds only, and the time is part of the fingerprint.
        seconds = int(target.stat().st_mtime)
        os.utime(target, (seconds, seconds))


def _receive(
    source: Source, path: str, file: File, target: Path, report: Callable[[int], None]
) -> None:
    with target.open("ab") as output:
        report(output.tell())
        while (start := output.tell()) < file.size:
            try:
                for chunk in source.read(path, start):
                    output.write(chunk)
                    if output.tell() > file.size:
                        return
                    report(output.tell())
            except DownloadError:
                if output.tell() == start:  # a cut connection is retried while it gains ground
                    raise
            if output.tell() == start:
                return
        output.flush()
        os.fsync(output.fileno())


def _is_intact(target: Path, file: File) -> bool:
    if target.stat().st_size != file.size:
        return False
    with target.open("rb") as content:
        return not file.sha256 or hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


@contextmanager
def _reporter(name: str, total: int, progress: Progress | None) -> Iterator[Callable[[int], None]]:
    if progress:
        yield lambda done: progress(name, done, total)
        return
    from tqdm import tqdm  # as for filelock

    # A log gets a line now and then; a terminal, a moving bar.
    interval = 0.1 if os.isatty(2) else 10
    with tqdm(desc=name, total=total, unit="B", unit_scale=True, mininterval=interval) as bar:
        yield lambda done: bar.update(done - bar.n)
