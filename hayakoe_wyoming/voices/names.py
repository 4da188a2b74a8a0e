"""Voice names: one spelling for each, and never a path."""

import unicodedata

from hayakoe_wyoming.voices.catalogue import BUILT_IN_VOICE

MAX_NAME_BYTES = 240  # leaves room for a suffix in a file name


def voice_name(text: str) -> str:
    """Composes kana as macOS does not, and frees ':' to separate a voice from its style."""
    return unicodedata.normalize("NFC", text).strip().replace(":", "_")


def is_hidden(name: str) -> bool:
    """Also true of what macOS, Synology and file systems leave beside files."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "#recycle", "lost+found")


def name_fault(name: str) -> str | None:
    """Why no voice may have this name."""
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        return "it has control characters or is not UTF-8"
    if not name or is_hidden(name) or "/" in name or "\\" in name:
        return "it is empty, is a hidden file's or has a slash"
    if len(name.encode()) > MAX_NAME_BYTES:
        return f"it is longer than {MAX_NAME_BYTES} bytes"
    return "it is the built-in voice's" if name == BUILT_IN_VOICE else None
