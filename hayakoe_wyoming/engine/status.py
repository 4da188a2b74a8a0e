"""The state of the engine and of every voice that it knows of."""

from dataclasses import dataclass
from typing import Literal

from hayakoe_wyoming.backends.base import Backend
from hayakoe_wyoming.engine.fetcher import Fetching
from hayakoe_wyoming.engine.roster import BUILT_IN, Roster
from hayakoe_wyoming.voices.catalogue import CATALOGUE, UNKNOWN_TERMS, Entry, Terms

State = Literal["ready", "loaded", "downloading", "needs BERT", "available", "failed"]


@dataclass(frozen=True)
class VoiceStatus:
    name: str
    label: str
    styles: tuple[str, ...]
    terms: Terms
    state: State
    size_bytes: int | None = None  # None unless it is on disk
    is_removable: bool = False
    problem: str | None = None
    download: Fetching | None = None
    speed: float | None = None  # the decoder's seconds of audio each second, once it has spoken


@dataclass(frozen=True)
class Status:
    backend: str
    is_working: bool
    voices: tuple[VoiceStatus, ...]


def status(backend: Backend, roster: Roster, is_working: bool) -> Status:
    scan, downloads, loaded = roster.library.scan(), roster.fetcher.states(), roster.loader.loaded()
    has_bert = roster.library.bert(backend.runtime) is not None

    def describe(name: str) -> VoiceStatus:
        voice, download = scan.voices.get(name), downloads.get(name)
        about = voice or CATALOGUE.get(name) or Entry(name, (), UNKNOWN_TERMS)
        failure = (voice and roster.loader.failure(voice)) or (download and download.failure)
        problem = scan.problems.get(name) or (str(failure) if failure else None)
        pace = loaded[name].pace.usual if name in loaded else 0
        states: list[tuple[object, State]] = [
            (problem, "failed"),
            (download, "downloading"),
            (not voice, "available"),
            (not has_bert, "needs BERT"),
            (name in loaded, "loaded"),
        ]
        return VoiceStatus(
            name,
            about.label,
            tuple(about.styles),
            about.terms,
            next((state for applies, state in states if applies), "ready"),
            voice.size_bytes if voice else None,
            bool(voice and voice.removable),
            problem,
            download,
            backend.workers // loaded[name].synthesizer.threads / pace if pace else None,
        )

    names = dict.fromkeys([*scan.voices, *scan.problems, *downloads, *CATALOGUE])
    built_in = VoiceStatus(
        BUILT_IN.name, BUILT_IN.label, (*BUILT_IN.styles,), BUILT_IN.terms, "ready"
    )
    others = (describe(name) for name in names if name != BUILT_IN.name)
    return Status(backend.description, is_working, (built_in, *others))
