"""Where to cut a sentence that is too long to be spoken in one piece."""

import re

from hayakoe_wyoming.text.cursor import Cursor
from hayakoe_wyoming.text.splitter.quotes import CLOSERS, OPENERS

LONGEST_SENTENCE = 120

_NEARBY = 40  # a shorter first piece is a last resort
_OPENER, _CLOSER = re.escape(OPENERS), re.escape(CLOSERS)
_LATIN = "!-~À-ɏ"
_NUMERAL = "0-9〇一二三四五六七八九十百千万億兆"
_KANJI, _KATAKANA = "一-鿿々", "ァ-ヺーｦ-ﾟ"
_CLINGING = (
    "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮヵヶｧ-ｰﾞﾟーんン々〜～…、。,.!?:;"
    f"{_CLOSER}\u0300-\u036f\u3099-\u309c\ufe00-\ufe0f\u200d"
)
# Best first.
_BOUNDARIES = [
    re.compile(f"(?<![{_OPENER}])(?![{_CLINGING}])(?:{boundary})")
    for boundary in (
        rf"(?<=[、。])(?<![0-9]、)|(?<=[、,;!?])(?![{_LATIN}])|(?<=[^0-9],)(?=[0-9])",
        rf"(?<![0-9])(?= )|(?<=[…・])|(?<![{_LATIN}])(?=[{_OPENER}])",
        rf"(?<=[ぁ-ん])(?<![おご])(?=[{_KANJI}{_KATAKANA}A-Za-z0-9])|(?<=を)",
        rf"(?<=[{_KANJI}])(?<![{_NUMERAL}])(?=[{_KATAKANA}])|(?<=[{_KATAKANA}])(?=[{_KANJI}])",
        rf"(?= )|(?<![{_LATIN}{_NUMERAL}−¥])|(?<=[A-Za-z])(?![{_LATIN}])",
    )
]


def best_cut(cursor: Cursor) -> int | None:
    """The length of the first piece; None if it would have to end inside a word or number."""
    for shortest in (_NEARBY, 1):
        for boundary in _BOUNDARIES:
            matches = boundary.finditer(cursor.shape, shortest, LONGEST_SENTENCE + 1)
            for cut in reversed([match.start() for match in matches]):
                if cut <= LONGEST_SENTENCE and not cursor.is_kept(cut, lead=1):
                    return cut
    return None
