"""The text of dictionary.yaml: its words, and the lines that each stands on."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from hayakoe_wyoming.errors import DictionaryError
from hayakoe_wyoming.text.dictionary.entry import DEFAULT_PRIORITY, Entry

MAX_BYTES = 16_000_000
_MAX_DEPTH = 8
_FIELDS = ("surface", "reading", "accent", "priority")
_SHAPE = "write each word as `- {surface: 納戸, reading: なんど}`"


@dataclass(frozen=True)
class Item:
    """One item of the list: a word, or why it is none. Lines and columns count from 0."""

    surface: str
    entry: Entry | None
    problem: str | None
    line: int
    value_ends: dict[int, int]  # for each line with a value on it, where the last one ends


def read_bytes(path: Path) -> bytes:
    """The file's content. One that does not exist is empty."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise DictionaryError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise DictionaryError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB")
    return content


def parse(content: bytes, name: str) -> list[Item]:
    """The items of a file. Raises DictionaryError if the file as a whole is broken."""
    try:
        text = content.decode("utf-8-sig")
        _check_depth(text, name)
        # Composing keeps every value as text, so that NO and 007 stay what was typed.
        root = yaml.compose(text, yaml.CBaseLoader)
    except UnicodeDecodeError:
        raise DictionaryError(f"{name} is not UTF-8 text; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "scanning" in (error.context or "") else error.problem_mark
        line = mark.line + 1 if mark else 1
        hint = "; use plain spaces and colons" if re.search("[\t\xa0\u3000：]", text) else ""
        raise DictionaryError(
            f"{name} line {line}: not valid YAML: {error.problem}{hint}"
        ) from None
    except yaml.YAMLError:
        raise DictionaryError(f"{name} holds a control character; remove it") from None
    if root is None or root.value == "":
        return []
    if not isinstance(root, yaml.SequenceNode):
        raise DictionaryError(f"{name} line {root.start_mark.line + 1}: not a list; {_SHAPE}")
    return [_item(node, name) for node in root.value]


def write_entry(entry: Entry) -> list[str]:
    """The lines of a word, with no line ends."""
    fields = {name: getattr(entry, name) for name in _FIELDS if getattr(entry, name) is not None}
    if entry.priority == DEFAULT_PRIORITY:
        del fields["priority"]
    text = yaml.dump(
        [fields], Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False, width=-1
    )
    return text.splitlines()


def _check_depth(text: str, name: str) -> None:
    """The composer recurses in C, where too deep a nesting would end the process."""
    depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise DictionaryError(f"{name} is nested too deeply; {_SHAPE}")


def _item(node: yaml.Node, name: str) -> Item:
    line = node.start_mark.line
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    surface = next((str(v.value) for k, v in pairs if k.value == "surface" and _is_text(v)), "")
    ends = {value.end_mark.line: value.end_mark.column for _, value in pairs}
    if pairs and node.flow_style:  # type: ignore[attr-defined]
        ends[node.end_mark.line] = node.end_mark.column
    try:
        if not pairs:
            raise DictionaryError(_SHAPE)
        return Item(surface, _entry(dict(_fields(pairs))), None, line, ends)
    except DictionaryError as error:
        return Item(surface, None, f"{name} line {line + 1}: {error}", line, ends)


def _is_text(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode)


def _fields(pairs: list[tuple[yaml.Node, yaml.Node]]) -> Iterator[tuple[str, str]]:
    seen = set()
    for key, value in pairs:
        if not (_is_text(key) and _is_text(value)):
            raise DictionaryError("a value that starts with [ or { needs quotes")
        if key.value not in _FIELDS:
            raise DictionaryError(f"unknown field {key.value[:40]!r}; use {', '.join(_FIELDS)}")
        if key.value in seen:
            raise DictionaryError(f"{key.value} is given twice; start each word with `- `")
        seen.add(key.value)
        yield key.value, value.value.strip()


def _entry(fields: dict[str, str]) -> Entry:
    accent, priority = _number(fields, "accent"), _number(fields, "priority")
    return Entry(
        fields.get("surface", ""),
        fields.get("reading", ""),
        accent,
        DEFAULT_PRIORITY if priority is None else priority,
    )


def _number(fields: dict[str, str], name: str) -> int | None:
    text = unicodedata.normalize("NFKC", fields.get(name, ""))
    if text in ("", "null", "~"):
        return None
    if not re.fullmatch("-?[0-9]{1,9}", text):
        raise DictionaryError(f"the {name} must be a whole number, not {text[:20]!r}")
    return int(text)
