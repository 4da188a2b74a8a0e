"""Changing dictionary.yaml line by line, so that comments and faulty entries stay as typed."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from hayakoe_wyoming.errors import DictionaryError
from hayakoe_wyoming.text.dictionary import document
from hayakoe_wyoming.text.dictionary.document import Item
from hayakoe_wyoming.text.dictionary.entry import Entry
from hayakoe_wyoming.text.readings.characters import normalise

_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])")
_COMMENT = re.compile(r"(?:^|\s)(#.*)")
_LOCK_WAIT_S = 30

Changes = dict[str, Entry | None]  # by key: the new word, or None to delete it


def save_words(path: Path, entries: Iterable[Entry]) -> None:
    """Add words, each in place of any with its surface."""
    _edit(path, {entry.key: entry for entry in entries})


def replace_word(path: Path, surface: str, entry: Entry) -> None:
    """Put a word in place of one whose surface may differ."""
    _edit(path, {entry.key: None, _key(surface): entry}, needs=surface)


def delete_word(path: Path, surface: str) -> None:
    _edit(path, {_key(surface): None}, needs=surface)


def _key(surface: str) -> str:
    return normalise(surface).strip()


def _edit(path: Path, changes: Changes, needs: str | None = None) -> None:
    path = path.resolve()
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=_LOCK_WAIT_S):
            while True:  # a text editor takes no lock, so start again if one saved meanwhile
                content = document.read_bytes(path)
                _write(draft, _edited(content, path.name, changes, needs), like=path)
                if document.read_bytes(path) == content:
                    draft.replace(path)
                    return
    except OSError as error:
        raise DictionaryError(f"cannot save {path}: {error.strerror or error}") from None


def _write(draft: Path, content: bytes, like: Path) -> None:
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if like.exists():
        shutil.copymode(like, draft)


def _edited(content: bytes, name: str, changes: Changes, needs: str | None) -> bytes:
    try:
        items = document.parse(content, name)
    except DictionaryError as error:
        raise DictionaryError(f"{error}; nothing was saved") from None
    if needs is not None and all(_key(item.surface) != _key(needs) for item in items):
        raise DictionaryError(f"{name} has no word {needs!r}")
    edited = _rewritten(content.decode("utf-8-sig"), items, changes).encode()
    if len(edited) > document.MAX_BYTES:
        raise DictionaryError(f"{name} would be too large to read; nothing was saved")
    wanted = [item.entry for item in items if _key(item.surface) not in changes]
    wanted += [entry for entry in changes.values() if entry]
    if not _holds(edited, wanted):
        raise DictionaryError(
            f"{name} is laid out in a way that cannot be edited safely; "
            "start each word on a line of its own with `- `"
        )
    return edited


def _holds(content: bytes, entries: Sequence[Entry | None]) -> bool:
    def sounds(words: Iterable[Entry | None]) -> Counter[object]:
        return Counter(word and (word.key, word.phrases, word.priority) for word in words)

    try:
        return sounds(item.entry for item in document.parse(content, "")) == sounds(entries)
    except DictionaryError:
        return False


def _rewritten(text: str, items: Sequence[Item], changes: Changes) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if not items:
        text = re.sub(r"(?m)^\[\s*\] *", "", text)
    lines = _LINE.findall(text if text.endswith("\n") or not text else text + newline)
    indent = next((dash[1] for line in lines if (dash := re.match(r"( *)-\s", line))), "")
    unwritten = dict(changes)

    def written(entry: Entry | None) -> str:
        return (
            "".join(indent + line + newline for line in document.write_entry(entry))
            if entry
            else ""
        )

    for item in items:
        key = _key(item.surface)
        if key not in changes:
            continue
        first = item.line
        while first > 0 and not lines[first].lstrip().startswith("-"):
            first -= 1
        for number in range(first, max(item.value_ends) + 1):
            comment = _COMMENT.search(lines[number][item.value_ends.get(number, 0) :])
            lines[number] = indent + comment[1].rstrip() + newline if comment else ""
        lines[max(item.value_ends)] += written(unwritten.pop(key, None))
    return "".join([*lines, *map(written, unwritten.values())])
