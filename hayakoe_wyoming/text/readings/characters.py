"""Widths, variants, emoji, kaomoji and other scripts."""

import re
import unicodedata

from anyascii import anyascii

from hayakoe_wyoming.text.kana import JAPANESE
from hayakoe_wyoming.text.readings.rule import HELD, Match, Rule, rule

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    f"\u2060-\u206f\ud800-\uf8ff\ufe00-\ufe0f\ufeff{HELD}\U000e0000-\U0010ffff]"
)
_PICTURES = "©®℠™ℹⓂ㊗㊙〰〽\U0001f000-\U0001faff"
_LISTED = "①-⒛⓪-⓿❶-➓㉑-㉟㊱-㊿"
_ROMAN = "Ⅰ-Ⅻⅰ-ⅻ"
_FRACTIONS = "¼-¾⅐-⅞"
_RAISED = "⁰¹²³⁴-⁹⁻"
# NFKC would lose what these mean (10² is not 102). It takes bounded runs, as it sorts
# combining marks in quadratic time.
_FOLDABLE = re.compile(
    f"[^{_PICTURES}{_LISTED}{_ROMAN}{_FRACTIONS}{_RAISED}]{{1,500}}[\u3099\u309aﾞﾟ]?"
)
_LOOKALIKES = str.maketrans(
    {"゛": "\u3099", "゜": "\u309a", "º": "°", "˚": "°", "´": "`", "’": "'", "‘": "'", "￣": "‾"}
    | dict.fromkeys("〜∼∾⁓", "~")
    | dict.fromkeys("‐‑‒–−˗⁃➖", "-")
    | dict.fromkeys("—─━⎯⸺⸻", "―")
    | dict.fromkeys("·•･", "・")
    | dict.fromkeys("⁄∕", "/")
    | {"❗": "!", "❕": "!", "❓": "?", "❔": "?", "∶": ":", "𠮟": "叱"}
)
_SPACES = re.compile(r"\s+")

_FACE_PART = re.compile("[_^`ω∀▽∇Дд≧≦◕‿◡ε▿ᴗ艸罒益Θ‾\u3099\u309a]|[;*・°ー>]{2}|>.?<|[T;].[T;]")
_WORD = re.compile(rf"[A-Za-z]{{2}}|[0-9]|(?!ー)[{JAPANESE}]{{2}}")
_HAND = r"(?:[\\/ヽヾゞ٩۶φσ‾¯_]|(?<![A-Za-z0-9])[mbdvo](?![A-Za-z0-9])|[ノシ]{1,2}(?![ァ-ー]))"


def normalise(text: str) -> str:
    """One spelling for what is the same text. Dictionary words are looked for in this form."""
    text = _INVISIBLE.sub("", text).translate(_LOOKALIKES)
    text = _FOLDABLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return _SPACES.sub(" ", text.translate(_LOOKALIKES))


def _kaomoji(match: Match) -> str:
    inside = match[1]
    is_face = (_FACE_PART.search(inside) and not _WORD.search(inside)) or inside == "ツ"
    return " " if is_face and HELD not in inside else match[0]


def _value(match: Match) -> int:
    return int(unicodedata.numeric(match[0]))


def _folded(text: str) -> str:
    return normalise(unicodedata.normalize("NFKC", text))


def _fraction(character: str) -> str:
    return "分の".join(reversed(_folded(character).split("/")))


def _other_script(match: Match) -> str:
    """Letters and digits of any script in ASCII, so that a foreign word is not dropped."""
    character = match[0]
    category = unicodedata.category(character)
    if category[0] == "M":
        return ""
    return anyascii(character) if category[0] in "LN" else character


RULES: tuple[Rule, ...] = (
    rule(rf"{_HAND}{{0,4}}\(([^()]{{1,14}})\){_HAND}{{0,4}}", _kaomoji),
    rule(r"\^[_.o-]?\^;?|>_<|(?<![A-Za-z0-9])(?:T_T|orz|[:;]-?[)DP])(?![A-Za-z0-9])", " "),
    rule(r"(?<=[ぁ-ん!?。])(?:w+(?=[!?。 ]|$)|w{3,}+(?!\.))", ""),  # laughter
    rule("(?<=\\d)\u20e3(?=[^ぁ-ん])", "、"),
    rule("🔟", "10 "),
    rule(f"[{_PICTURES}]", " "),
    rule(f"[{_LISTED}](?=[ぁ-ん)、。~]|$)", lambda match: f" {_value(match)}"),
    rule(f"[{_LISTED}]", lambda match: f" {_value(match)}、"),
    rule(f"[{_ROMAN}]", lambda match: f" {_value(match)} "),
    rule(rf"(\d?)([{_FRACTIONS}])", lambda m: (m[1] and m[1] + "と") + _fraction(m[2])),
    rule(rf"(?<=\d)[{_RAISED}]+", lambda match: f"の{_folded(match[0])}乗"),
    rule(f"[{_RAISED}]", lambda match: _folded(match[0])),
    rule(f"[^\x00-\x7f{JAPANESE}Α-Ωα-ω０-９Ａ-Ｚ]", _other_script),
    rule("  +", " "),
)
