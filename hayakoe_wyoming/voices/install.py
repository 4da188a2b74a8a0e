"""Brings one voice from a source into a store, and checks it before it can be seen."""

import filecmp
from pathlib import Path, PurePosixPath

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices import layout
from hayakoe_wyoming.voices.names import check_name
from hayakoe_wyoming.voices.source import Listing, Source
from hayakoe_wyoming.voices.store import Progress, Store, copy_files
from hayakoe_wyoming.voices.voice import Voice, read_config, read_voice

_ORIGIN = "source.txt"


def install(
    store: Store,
    source: Source,
    listing: Listing,
    candidate: layout.Candidate,
    origin: str,
    progress: Progress | None,
) -> None:
    """Replaces the store's item of the candidate's name. Needs the store's lock."""
    name, where = candidate.name, listing.where(candidate.location)
    check_name(name)
    if candidate.fault:
        raise ModelError(f"{where} {candidate.fault}")
    with store.staged(name, [(path, listing.files[path]) for path in candidate.files]) as stage:
        *small, weights = candidate.files
        copy_files(source, listing, {path: stage / _base(path) for path in small}, progress)
        if small:  # a kind that cannot be played is refused before its weights are fetched
            read_config(stage / layout.CONFIG, listing.where(small[0]))
        target = stage / (_base(weights) if small else name + layout.AIVM)
        copy_files(source, listing, {weights: target}, progress)
        location = stage if small else target
        try:
            read_voice(location, name)
        except ModelError as error:  # users know the file by where it came from
            raise ModelError(str(error).replace(str(location), where)) from error
        (stage / _ORIGIN).write_text(origin, encoding="utf-8", errors="replace")


def origin_of(store: Store, name: str) -> str | None:
    """The source that an item came from."""
    try:
        return (store.folder / name / _ORIGIN).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def is_copy(voice: Voice, root: Path, candidate: layout.Candidate) -> bool:
    """Whether a voice has the very content of a candidate in the folder `root`."""
    *small, weights = candidate.files
    pairs = [(voice.location / _base(path), root / path) for path in small]
    try:
        return all(
            filecmp.cmp(ours, theirs, shallow=False)
            for ours, theirs in [*pairs, (voice.checkpoint, root / weights)]
        )
    except OSError:
        return False


def _base(path: str) -> str:
    return PurePosixPath(path).name
