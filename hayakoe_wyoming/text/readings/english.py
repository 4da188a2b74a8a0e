"""Latin words in katakana: from our table, Open JTalk's dictionary, their letters or kanalizer."""

import re
from functools import lru_cache

from anyascii import anyascii

from hayakoe_wyoming.text import tagger
from hayakoe_wyoming.text.readings.amounts import UNITS
from hayakoe_wyoming.text.readings.rule import (
    Match,
    Rule,
    any_of,
    follows,
    lookup_table,
    precedes,
    rule,
    spelled,
)

_WORDS = lookup_table("english")
_STATES = lookup_table("states")
_COMPOUNDS = [word for word in _WORDS if not word.isalpha()]
_CAMEL_PART = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Capitals that cannot be said as a word: HDMI and SSID, unlike ERROR and TIMER.
_UNSAYABLE = re.compile(
    "^.{0,3}$|^(?![BCFGPS]L|[BCDFGPTW]R|S[CKMNPTW]|[CSTWP]H)[^AEIOU][^AEIOUY]"
    "|[^AEIOUY]{4}|[AEIOU]{3}|^[AEIOU][^AEIOUY]{3}$|Q(?!U)|[JV]$"
)
_LONGEST_WORD = 20  # kanalizer garbles longer ones


def _state(match: Match) -> str:
    """A state is translated only on its own, not in a name such as `home assistant`."""
    in_name = follows(match, "[A-Za-z]$") or precedes(match, "(?!モード|エラー)[A-Za-zァ-ヶ]")
    return match[0] if in_name else _STATES[match[0]]


@lru_cache(maxsize=4096)
def _word(word: str) -> str:
    lower = word.lower()
    if len(word) == 1:
        return spelled(word)
    if reading := _WORDS.get(word) or _WORDS.get(lower):
        return reading
    if word in UNITS and not (word.isupper() or re.search("[aeiou][a-z]", word)):
        return UNITS[word].rpartition("_")[2]
    if reading := tagger.known_reading(word):
        return reading
    if len(parts := _CAMEL_PART.findall(word)) > 1:
        return "".join(map(_word, parts))
    if not re.search("[aeiouy]", lower) or (word.isupper() and _UNSAYABLE.search(word)):
        return spelled(word)
    return _guess(lower)


@lru_cache(maxsize=4096)
def _guess(word: str) -> str:
    import kanalizer  # its model takes memory that most sentences do not need

    return kanalizer.convert(word, on_incomplete="ignore")


def transliterate(text: str) -> str:
    """Katakana for characters that Open JTalk cannot read, by way of their romanisation."""
    words = re.findall(f"[A-Za-z][a-z]{{0,{_LONGEST_WORD}}}", anyascii(text))
    return "".join(_guess(word.lower()) for word in words)


# Names with digits or signs in them, before the number rules can take them apart.
NAME_RULES: tuple[Rule, ...] = (
    rule(rf"(?<![\w.-]){any_of(_STATES)}(?![\w-]|\.\w)", _state),
    rule(
        rf"(?i)(?<![A-Za-z0-9])(?<!\d\.){any_of(_COMPOUNDS)}(?![A-Za-z時]|(?<=\d)[.:]?\d)",
        lambda match: _WORDS[match[0].lower()],
    ),
)

WORD_RULES: tuple[Rule, ...] = (
    rule(r"\ba(?= [a-z]{2})", "ア"),
    rule(r"(?:(?<=[A-Za-z] )|(?<=[a-z]))TV\b", spelled("TV")),  # Apple TV, but not a plain TV
    rule(r"(?<=[A-Za-z])'(?=(?:s|t|d|m|re|ll|ve)\b)", ""),
    rule(rf"[A-Za-z]{{1,{_LONGEST_WORD}}}", lambda match: _word(match[0])),
)
