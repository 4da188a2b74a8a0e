"""The one Open JTalk of the process, and questions that its dictionary answers."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import pyopenjtalk
from pyopenjtalk.openjtalk import OpenJTalk
from pyopenjtalk.utils import get_sudachi_tokenizer, normalize_unknown_itaiji

from hayakoe_wyoming.text.kana import JAPANESE, KANJI, split_moras, to_hiragana

_LOCK = threading.RLock()
_NOT_JAPANESE = re.compile(f"[^{JAPANESE}]")
_SOUND = re.compile(r",([ァ-ー’]+),(\d+)/\d+,")
_UNKNOWN_KANJI = re.compile(rf"([{KANJI}]+)(?:,[^,]*){{6}},\*")
_REACH = 12  # characters on each side that can change how a word is tagged


@cache
def _instance() -> OpenJTalk:
    return OpenJTalk(dn_mecab=pyopenjtalk.OPEN_JTALK_DICT_DIR)


@contextmanager
def open_jtalk() -> Iterator[OpenJTalk]:
    with _LOCK:
        yield _instance()


def _sound(word: str) -> re.Match[str] | None:
    with open_jtalk() as jtalk:
        rows = jtalk.run_mecab(word)
    return _SOUND.search(rows[0]) if len(rows) == 1 else None


def known_reading(word: str) -> str | None:
    sound = _sound(word)
    return sound[1].replace("’", "") if sound else None


def likely_accent(kana: str) -> int:
    """The accent of the word spelled so, or else the third mora from the end, as in loanwords."""
    if sound := _sound(kana):
        return int(sound[2])
    moras = split_moras(kana)
    accent = max(1, len(moras) - 2)
    return accent - (accent > 1 and moras[accent - 1] in "ーンッ")


def respell_rare_kanji(text: str) -> str:
    """Variant kanji in their usual form, and verbs that the dictionary lacks (嗤って) in kana."""
    with open_jtalk() as jtalk:
        text = normalize_unknown_itaiji(text, inference_jtalk=jtalk)
        unknown = [row[1] for row in map(_UNKNOWN_KANJI.fullmatch, jtalk.run_mecab(text)) if row]
        if not unknown:  # the usual case, in which Sudachi is never loaded
            return text
        return "".join(
            to_hiragana(word.reading_form())
            if word.part_of_speech()[0] in ("動詞", "形容詞") and word.surface()[:1] in unknown
            else word.surface()
            for word in get_sudachi_tokenizer().tokenize(text)
        )


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """Whether an end of text[start:end] lies inside a word that the dictionary has."""
    offset = max(0, start - _REACH)
    with open_jtalk() as jtalk:
        _, morphs = jtalk.run_mecab_detailed(_NOT_JAPANESE.sub("、", text[offset : end + _REACH]))
    return any(
        morph["char_span"][0] < edge - offset < morph["char_span"][1]
        for morph in morphs
        for edge in (start, end)
        if not morph["is_unknown"]
    )
