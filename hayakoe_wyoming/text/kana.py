"""Katakana, its moras, and the phones that the voices know for them."""

import re

KANJI = "々〆〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
JAPANESE = f"ぁ-ゖゝゞァ-ヺーヽヾ{KANJI}"
LONG = "ー"

_ROWS = {  # the vowels a, i, u, e, o after each consonant
    "": "ア イ ウ エ オ",
    "k": "カ キ ク ケ コ",
    "g": "ガ ギ グ ゲ ゴ",
    "s": "サ スィ ス セ ソ",
    "z": "ザ ズィ ズ ゼ ゾ",
    "t": "タ ティ トゥ テ ト",
    "d": "ダ ディ ドゥ デ ド",
    "n": "ナ ニ ヌ ネ ノ",
    "h": "ハ ヒ - ヘ ホ",
    "b": "バ ビ ブ ベ ボ",
    "p": "パ ピ プ ペ ポ",
    "m": "マ ミ ム メ モ",
    "y": "ヤ - ユ イェ ヨ",
    "r": "ラ リ ル レ ロ",
    "w": "ワ ウィ - ウェ ウォ",
    "f": "ファ フィ フ フェ フォ",
    "v": "ヴァ ヴィ ヴ ヴェ ヴォ",
    "j": "ジャ ジ ジュ ジェ ジョ",
    "sh": "シャ シ シュ シェ ショ",
    "ch": "チャ チ チュ チェ チョ",
    "ts": "ツァ ツィ ツ ツェ ツォ",
    "ky": "キャ - キュ キェ キョ",
    "gy": "ギャ - ギュ ギェ ギョ",
    "ty": "テャ - テュ - テョ",
    "dy": "デャ - デュ デェ デョ",
    "ny": "ニャ - ニュ ニェ ニョ",
    "hy": "ヒャ - ヒュ ヒェ ヒョ",
    "by": "ビャ - ビュ ビェ ビョ",
    "py": "ピャ - ピュ ピェ ピョ",
    "my": "ミャ - ミュ ミェ ミョ",
    "ry": "リャ - リュ リェ リョ",
}
PHONES: dict[str, tuple[str, ...]] = {
    mora: (consonant, vowel) if consonant else (vowel,)
    for consonant, row in _ROWS.items()
    for mora, vowel in zip(row.split(), "aiueo", strict=True)
    if mora != "-"
} | {"ン": ("N",), "ッ": ("q",)}

_RESPELLED = dict(
    zip("ァィゥェォャュョヮヵヶヰヱヲヂヅ", "アイウエオヤユヨワカケイエオジズ", strict=True)
) | {
    "ヂャ": "ジャ",
    "ヂュ": "ジュ",
    "ヂェ": "ジェ",
    "ヂョ": "ジョ",
    "ヴャ": "ビャ",
    "ヴュ": "ビュ",
    "ヴョ": "ビョ",
    "ヷ": "ヴァ",
    "ヸ": "ヴィ",
    "ヹ": "ヴェ",
    "ヺ": "ヴォ",
}
_MORA = re.compile("|".join(sorted([*PHONES, *_RESPELLED, LONG], key=len, reverse=True)))
_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_HIRAGANA = {katakana: hiragana for hiragana, katakana in _KATAKANA.items()}


def to_katakana(text: str) -> str:
    return text.translate(_KATAKANA)


def to_hiragana(text: str) -> str:
    return text.translate(_HIRAGANA)


def split_moras(katakana: str) -> tuple[str, ...]:
    """The moras of a text, leaving out whatever is not katakana."""
    return tuple(_MORA.findall(katakana))


def usual_spelling(mora: str) -> str:
    """The spelling under which `PHONES` has a mora: ヲ is オ, and a stray ャ is ヤ."""
    return _RESPELLED.get(mora, mora)
