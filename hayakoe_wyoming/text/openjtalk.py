"""Open JTalk: words, their readings and accent phrases, and labels for its own voice."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyopenjtalk
from pyopenjtalk.openjtalk import OpenJTalk
from pyopenjtalk.types import NJDFeature

from hayakoe_wyoming.text.kana import JAPANESE, LONG, split_moras, usual_spelling
from hayakoe_wyoming.text.readings.english import transliterate
from hayakoe_wyoming.text.readings.rule import Fixed, Piece
from hayakoe_wyoming.text.readings.words import reading_in_context
from hayakoe_wyoming.text.tagger import likely_accent, open_jtalk, respell_rare_kanji

_LOGGER = logging.getLogger(__name__)

# A fixed word goes through the tagger as this noun, so that its neighbours are read as they
# would be beside any noun, and no dictionary has to be compiled.
_STAND_IN = Fixed("鮃", "ヒラメ")
_NOUN = ("名詞", "一般", "*", "*", "*", "*")
_MAX_CHARACTERS = 300  # for one call; the library's buffers are of fixed size
_STRETCH = re.compile(
    rf".{{1,{_MAX_CHARACTERS}}}$|.{{0,{_MAX_CHARACTERS}}}[,.!?、。]"
    rf"|.{{0,{_MAX_CHARACTERS}}}[ぁ-ん](?![ぁ-んー])|.{{1,{_MAX_CHARACTERS}}}"
)
_MARKS = str.maketrans("，、．。！？’−", ",,..!?'-")
_NOT_A_MARK = re.compile("[^!?,.'-]")
_NOT_JAPANESE = re.compile(f"[^{JAPANESE}]")
_DEVOICED = "’"


@dataclass(frozen=True)
class Token:
    """A word, or punctuation if it has no moras."""

    surface: str
    moras: tuple[str, ...]
    accent: int | None  # of the accent phrase that starts here; None if the last one goes on
    feature: NJDFeature


def tokenise(pieces: Iterable[Piece]) -> list[Token]:
    text, fixed = "", []
    for piece in pieces:
        if isinstance(piece, Fixed):
            text += _STAND_IN.surface
            fixed.append(piece)
        else:
            text += piece
            fixed += [_STAND_IN] * piece.count(_STAND_IN.surface)
    waiting = iter(fixed)
    tokens: list[Token] = []
    for stretch in _STRETCH.findall(text):
        tokens += _tokenise_stretch(
            stretch, [next(waiting) for _ in range(stretch.count(_STAND_IN.surface))]
        )
    return tokens


def make_labels(tokens: Sequence[Token]) -> tuple[str, ...]:
    features: list[NJDFeature] = [
        {
            **token.feature,
            "pron": _label_pronunciation(token),
            "mora_size": len(token.moras),
            "acc": token.accent or 0,
            "chain_flag": int(token.accent is None),
        }
        for token in tokens
    ]
    while features[0]["mora_size"] == 0:  # Open JTalk warns of a leading pause
        del features[0]
    with open_jtalk() as jtalk:
        return tuple(jtalk.make_label(features))


def _label_pronunciation(token: Token) -> str:
    if not token.moras:
        return "？" if "?" in token.surface else "、"
    moras = [usual_spelling(mora) for mora in token.moras]
    pronunciation = token.feature["pron"]
    if pronunciation.replace(_DEVOICED, "") == "".join(moras):
        return pronunciation
    return "".join(moras)


def _tokenise_stretch(text: str, fixed: Sequence[Fixed]) -> Iterator[Token]:
    text = respell_rare_kanji(text)
    with open_jtalk() as jtalk:
        rows = _corrected(list(_tag(jtalk, text)), fixed)
        features = jtalk.run_njd_from_mecab(rows, restore_unknown_katakana=True)
        features = pyopenjtalk.apply_postprocessing(
            text, features, use_sudachi_kanji_yomi=False, jtalk=jtalk
        )
    for feature in features:
        accent = None if feature["chain_flag"] == 1 else max(0, feature["acc"])
        if feature["orig"].startswith("#"):
            yield _fixed_token(fixed[int(feature["orig"][1:])], accent, feature)
        else:
            yield from _plain_tokens(accent, feature)


def _tag(jtalk: OpenJTalk, text: str) -> Iterator[str]:
    """MeCab's rows for a text, in which each stand-in is a word of its own."""
    for row in jtalk.run_mecab(text):
        surface = row.partition(",")[0]
        if _STAND_IN.surface in surface and surface != _STAND_IN.surface:
            for run in filter(None, re.split(f"({_STAND_IN.surface})", surface)):
                yield from jtalk.run_mecab(run)
        else:
            yield row


def _corrected(rows: Sequence[str], fixed: Sequence[Fixed]) -> list[str]:
    """The rows with the sounds of fixed words and of heteronyms, before accents are worked out."""
    fields = [row.split(",") for row in rows]
    surfaces = [row[0] for row in fields]
    places = [index for index, surface in enumerate(surfaces) if surface == _STAND_IN.surface]
    for number, (index, word) in enumerate(zip(places, fixed, strict=True)):
        kana = word.kana[:_MAX_CHARACTERS].lstrip(LONG) or "ア"
        accent = likely_accent(kana) if word.accent is None else word.accent
        joins = "-1" if word.accent is None else "0"
        fields[index][1:] = [*_NOUN, f"#{number}", *_sound(kana, accent), "C1", joins]
        surfaces[index] = word.surface
        # A noun that joined a word whose accent is given would lose its own.
        for after in fields[index + 1 : index + 2]:
            if word.accent is not None and after[1] == "名詞" and after[2] != "接尾":
                after[12:] = ["0"] * (len(after) >= 12)
    for index, row in enumerate(fields):
        if row[0] == surfaces[index] and (reading := reading_in_context(surfaces, index)):
            row[8:11] = _sound(*reading)
    return [",".join(row) for row in fields]


def _sound(kana: str, accent: int) -> list[str]:
    return [kana, kana, f"{accent}/{len(split_moras(kana))}"]


def _fixed_token(word: Fixed, accent: int | None, feature: NJDFeature) -> Token:
    moras = split_moras(word.kana)
    # After a flat word, an ending such as です may still bring a fall of its own.
    if word.accent or (word.accent == 0 and (accent or 0) <= len(moras)):
        accent = word.accent
    is_readable = 0 < len(word.surface) <= len(word.kana) and not _NOT_JAPANESE.search(word.surface)
    return Token(word.surface if is_readable else word.kana, moras, accent, feature)


def _plain_tokens(accent: int | None, feature: NJDFeature) -> Iterator[Token]:
    written = feature["string"].translate(_MARKS)
    if moras := split_moras(feature["pron"]):
        surface = _NOT_JAPANESE.sub("", written.replace(".", "点").replace("０", "零"))
        yield Token(surface or "".join(moras), moras, accent, feature)
        return
    for run in filter(None, re.split("([!?,.'-]+)", written)):
        if not _NOT_A_MARK.match(run):
            yield Token(run, (), 0, feature)
        elif moras := split_moras(transliterate(run)):
            yield Token("".join(moras), moras, 0, feature)
        elif run.strip("々ゝゞヽヾ"):  # these only repeat, and here there is nothing to repeat
            _LOGGER.warning("A character has no known reading; add its word to the dictionary")
            _LOGGER.debug("No reading for %r", run)
