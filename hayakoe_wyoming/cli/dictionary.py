"""The `dictionary` command."""

import sys
from argparse import Namespace

from hayakoe_wyoming.cli.table import print_table
from hayakoe_wyoming.settings import Settings
from hayakoe_wyoming.text.dictionary import Entry, UserDictionary
from hayakoe_wyoming.text.dictionary.editing import delete_word, save_words
from hayakoe_wyoming.text.dictionary.voicevox import export_words, import_words


def show(_: Namespace, settings: Settings) -> None:
    """List the words of your dictionary."""
    rows = [
        (e.surface, e.reading, "-" if e.accent is None else str(e.accent), str(e.priority))
        for e in _entries(settings)
    ]
    print_table([("SURFACE", "READING", "ACCENT", "PRIORITY"), *rows])


def add(arguments: Namespace, settings: Settings) -> None:
    """Add a word, or replace the one with this surface."""
    entry = Entry(arguments.surface, arguments.reading, arguments.accent)
    save_words(settings.setup.dictionary_path, [entry])


def remove(arguments: Namespace, settings: Settings) -> None:
    """Remove a word."""
    delete_word(settings.setup.dictionary_path, arguments.surface)


def import_export(arguments: Namespace, settings: Settings) -> None:
    """Add the words of a VOICEVOX or AivisSpeech export."""
    imported = import_words(settings.setup.dictionary_path, arguments.file.read_bytes())
    for problem in imported.problems:
        print(f"Left out {problem}", file=sys.stderr)
    print(f"Imported {len(imported.entries)} words into {settings.setup.dictionary_path}.")


def export(_: Namespace, settings: Settings) -> None:
    """Print the dictionary as JSON that VOICEVOX can import."""
    print(export_words(_entries(settings)))


def _entries(settings: Settings) -> list[Entry]:
    return UserDictionary(settings.setup.dictionary_path, settings.setup.words).entries()
