"""The `voices` and `download` commands."""

import json
from argparse import Namespace
from dataclasses import asdict

from hayakoe_wyoming.cli.table import print_table
from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.settings import Settings


def show(arguments: Namespace, settings: Settings) -> None:
    """List the voices, with their styles, size, state and terms."""
    with Engine(settings.setup) as engine:
        voices = engine.status().voices
    if arguments.json:
        print(json.dumps([asdict(voice) for voice in voices], ensure_ascii=False, indent=2))
        return
    rows = [("VOICE", "LABEL", "STATE", "SIZE", "STYLES", "TERMS")]
    for voice in voices:
        size = f"{voice.size_bytes / 1e6:.0f} MB" if voice.size_bytes else "-"
        terms = "; ".join(filter(None, (voice.terms.licence, voice.terms.credit)))
        rows.append((voice.name, voice.label, voice.state, size, ",".join(voice.styles), terms))
    print_table(rows)


def add(arguments: Namespace, settings: Settings) -> None:
    """Add a voice of the catalogue, or those of a repo, a folder or an .aivm file."""
    with Engine(settings.setup) as engine:
        for voice in engine.add_voices(arguments.what):
            credit = f" Credit: {voice.terms.credit}." if voice.terms.credit else ""
            print(f"Added {voice.name}. Terms: {voice.terms.licence}.{credit}")


def remove(arguments: Namespace, settings: Settings) -> None:
    """Delete a voice that was downloaded or added."""
    with Engine(settings.setup) as engine:
        engine.remove_voice(arguments.name)
    print(f"Removed {arguments.name}.")


def download(_: Namespace, settings: Settings) -> None:
    """Fetch and prepare the chosen voices and those on disk, for use offline."""
    with Engine(settings.setup) as engine:
        print(f"Ready: {', '.join(engine.prepare())}.")
