"""The accent notation: `キョ'ーワ/ハレ'デス。`

An apostrophe follows the mora after which the pitch falls, and a slash ends an accent phrase.
"""

import re
import unicodedata
from collections.abc import Iterable

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.kana import split_moras, to_katakana, usual_spelling
from hayakoe_wyoming.text.utterance import AccentPhrase, Utterance

_WRITTEN = str.maketrans(",.!?-", "、。！？―")
_PARSED = str.maketrans("、。―「」’‘", ",.-\"\"''", "_")  # VOICEVOX's _ marks a devoiced vowel
_PHRASE = re.compile(r"""([^,.!?"/\s-]*)([,.!?"/\s-]*)""")
_STRAY = re.compile("[^ァ-ヺー']")
_QUOTED = re.compile("'([^']*)('?)")


def write_notation(utterance: Utterance) -> str:
    return write_phrases(utterance.phrases)


def write_phrases(phrases: Iterable[AccentPhrase]) -> str:
    # The accent mark is held as ^ until the quotes, which are apostrophes too, are brackets.
    text = "".join(_marked(phrase) + (phrase.punctuation or "/") for phrase in phrases)
    text = _QUOTED.sub(lambda quoted: f"「{quoted[1]}{'」' * len(quoted[2])}", text)
    return text.removesuffix("/").translate(_WRITTEN).replace("^", "'")


def _marked(phrase: AccentPhrase) -> str:
    text = last = ""
    for place, mora in enumerate(phrase.moras, 1):
        # A stray ャ after チ must not be read back as the one mora チャ.
        last = mora if split_moras(last + mora)[-1] == mora else usual_spelling(mora)
        text += last + "^" * (place == phrase.accent)
    return text


def parse_notation(notation: str) -> list[AccentPhrase]:
    """Read katakana or hiragana with optional marks. A phrase with no apostrophe is flat."""
    text = to_katakana(unicodedata.normalize("NFKC", notation)).translate(_PARSED)
    phrases = [_parse_phrase(kana, marks) for kana, marks in _PHRASE.findall(text)]
    if not any(phrase.moras for phrase in phrases):
        raise TextError("a pronunciation needs kana, as in ハ'シ")
    return [phrase for phrase in phrases if phrase.moras or phrase.punctuation]


def _parse_phrase(kana: str, marks: str) -> AccentPhrase:
    if stray := _STRAY.search(kana):
        raise TextError(f"a pronunciation takes kana, ' and /, but not {stray[0]!r}")
    before, mark, after = kana.partition("'")
    if "'" in after or (mark and not before):
        raise TextError(
            f"in the pronunciation {kana[:40]!r}, put one ' after the accented mora, "
            "and / between accent phrases"
        )
    punctuation = re.sub(r"[/\s]", "", marks).replace('"', "'")
    accent = len(split_moras(before)) if mark else 0
    return AccentPhrase(split_moras(before + after), accent, punctuation)
