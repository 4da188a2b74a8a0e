"""Voice names: one spelling for each, and never a path."""

import unicodedata

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices.catalogue import BUILT_IN_VOICE

MAX_NAME_BYTES = 240  # leaves room for a suffix in a file name


def voice_name(text: str) -> str:
    """Composes kana as macOS does not, and frees ':' to separate a voice from its style."""
    return unicodedata.normalize("NFC", text).strip().replace(":", "_")


def name_fault(name: str) -> str | None:
    """Why no voice may have this name."""
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        return "it has control characters or is not UTF-8"
    if not name or name.startswith(".") or "/" in name or "\\" in name:
        return "it is empty, starts with a dot or has a slash"
    if len(name.encode()) > MAX_NAME_BYTES:
        return f"it is longer than {MAX_NAME_BYTES} bytes"
    return "it is the built-in voice's" if name == BUILT_IN_VOICE else None


def check_name(name: str) -> None:
    if fault := name_fault(name):
        raise ModelError(f"{name[:80]!r} cannot name a voice: {fault}. Use another name.")
