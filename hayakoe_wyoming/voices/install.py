"""Brings one voice from a source into a store, and checks it before it can be seen."""

import filecmp
from pathlib import Path, PurePosixPath

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices import layout
from hayakoe_wyoming.voices.source import FolderSource, Source
from hayakoe_wyoming.voices.store import Progress, Store, contents, copy_file
from hayakoe_wyoming.voices.voice import Voice, read_config, read_voice

_ORIGIN = "source.txt"


def install(
    store: Store,
    source: Source,
    candidate: layout.Candidate,
    origin: str,
    progress: Progress | None,
) -> None:
    """Replaces the store's item of the candidate's (checked) name. Needs the store's lock."""
    name, where = candidate.name, source.where(candidate.location)
    if candidate.fault:
        raise ModelError(f"{where} {candidate.fault}")
    with store.staged(name, contents(source, candidate.files)) as stage:
        *small, weights = candidate.files
        for path in small:
            copy_file(source, path, stage / PurePosixPath(path).name, progress)
        if small:  # a kind that cannot be played is refused before its weights are fetched
            read_config(stage / layout.CONFIG, source.where(small[0]))
        target = stage / (PurePosixPath(weights).name if small else name + layout.AIVM)
        copy_file(source, weights, target, progress)
        location = stage if small else target
        try:
            read_voice(location, name)
        except ModelError as error:  # users know the file by where it came from
            raise ModelError(str(error).replace(str(location), where)) from error
        note_origin(stage, origin)


def note_origin(stage: Path, origin: str) -> None:
    (stage / _ORIGIN).write_text(origin, encoding="utf-8", errors="replace")


def origin_of(store: Store, name: str) -> str | None:
    """The source that an item came from."""
    try:
        return (store.folder / name / _ORIGIN).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def is_copy(voice: Voice, source: Source, candidate: layout.Candidate) -> bool:
    """Whether a candidate is on this host and has the very content of a voice."""
    if not isinstance(source, FolderSource) or not candidate.files:
        return False
    ours = [voice.location / PurePosixPath(path).name for path in candidate.files[:-1]]
    try:
        return all(
            filecmp.cmp(file, source.folder / path, shallow=False)
            for file, path in zip([*ours, voice.checkpoint], candidate.files, strict=True)
        )
    except OSError:
        return False
