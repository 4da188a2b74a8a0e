"""Places that hold model files, and the folder kind of them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from hayakoe_wyoming.errors import DownloadError
from hayakoe_wyoming.voices import layout

CHUNK_BYTES = 1 << 18
MAX_ENTRIES = 20_000
MAX_DEPTH = 4
TIMEOUT_SECONDS = 5  # to connect or to list: an offline host must learn it quickly
STALL_SECONDS = 30


@dataclass(frozen=True)
class File:
    size: int
    version: str  # differs when the content does
    sha256: str | None = None


@dataclass(frozen=True)
class Listing:
    root: str  # a path or URI
    name: str  # for a voice whose files lie at the root
    files: dict[str, File]

    def where(self, path: str) -> str:
        return self.root if path == "." else f"{self.root}/{path}"

    def voices(self) -> list[layout.Candidate]:
        return layout.find_voices(self.files, self.name)


class Source(Protocol):
    """Both methods raise DownloadError."""

    def listing(self) -> Listing: ...

    def read(self, path: str, offset: int) -> Iterator[bytes]:
        """A file of the latest listing, from `offset` on."""


def selected(files: dict[str, File], target: str) -> dict[str, File]:
    return {path: files[path] for path in layout.select(files, target)}


class FolderSource:
    """A folder, or one voice's file in it."""

    def __init__(self, path: Path) -> None:
        self._file = path.name if path.is_file() else None
        self.root = path.parent if self._file else path

    def listing(self) -> Listing:
        try:
            files = self._walk(0 if self._file else MAX_DEPTH)
        except OSError as error:
            raise DownloadError(
                f"The folder {self.root} cannot be read: {error.strerror}. "
                "Check the path; a Hugging Face repo is written hf://owner/repo."
            ) from error
        if self._file:
            files = selected(files, self._file)
        return Listing(str(self.root), self.root.name, files)

    def read(self, path: str, offset: int) -> Iterator[bytes]:
        try:
            with (self.root / path).open("rb") as file:
                file.seek(offset)
                while chunk := file.read(CHUNK_BYTES):
                    yield chunk
        except OSError as error:
            raise DownloadError(f"{self.root / path} cannot be read: {error.strerror}.") from error

    def _walk(self, depth: int) -> dict[str, File]:
        files, seen = {}, 0
        folders = [(str(self.root), "")]
        for folder, prefix in folders:
            try:
                with os.scandir(folder) as scan:
                    entries = [entry for entry in scan if not layout.is_hidden(entry.name)]
            except OSError:
                if not prefix:
                    raise
                if Path(folder).name != "lost+found":
                    files[prefix + layout.UNREADABLE] = File(0, "")
                continue
            seen += len(entries)
            if seen > MAX_ENTRIES:
                raise DownloadError(
                    f"{self.root} holds more than {MAX_ENTRIES} files. Name the voices' own folder."
                )
            for entry in entries:
                try:
                    if entry.is_dir():
                        if prefix.count("/") < depth:
                            folders.append((entry.path, f"{prefix}{entry.name}/"))
                    elif layout.is_model_file(entry.name) and entry.is_file():
                        status = entry.stat()
                        # ctime also moves when permissions are mended.
                        version = f"{status.st_mtime_ns} {status.st_ctime_ns}"
                        files[prefix + entry.name] = File(status.st_size, version)
                except OSError:
                    continue  # a looping link, or deleted meanwhile
        return files
