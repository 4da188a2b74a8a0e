"""Whether a closing mark really ends its sentence."""

import re

from hayakoe_wyoming.text.cursor import SPACES, Cursor, is_latin
from hayakoe_wyoming.text.splitter.quotes import CLOSERS, Quotes

MARKS = "。.!?"

_LONGEST_TAIL = 16
_ABBREVIATION = re.compile(
    r"(?<![A-Za-z0-9°/'’])(?:(?<![0-9] )[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Ph\.D"
    r"|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|Ave|vs|cf|approx"
    r"|Jan|Feb|Apr|Aug|Sept?|Oct|Nov|Dec|[Vv]er|[Vv]ol|Fig)\Z"
)
_LIST_NUMBER = re.compile(r"(?:^|[:、] ?|[^\x00-\x7f] )[0-9]{1,2}\Z")
_NUMBERING = re.compile(r"(?:[0-9]|\b(?:[Nn]o|pp?))\Z", re.ASCII)
_PARTICLES = "とっのをがはにへもでやかな、,"


def sentence_end(cursor: Cursor, at: int, quotes: Quotes) -> int | None:
    """Where the sentence ends, after its marks and quotes, if the mark at `at` closes it."""
    mark = cursor.char(at)
    if cursor.is_kept(at) or (mark == "." and not _is_full_stop(cursor, at)):
        return None
    if mark == "。" and not quotes.around(at):
        return at + 1
    end, closed = at + 1, False
    while end - at < _LONGEST_TAIL:
        char, remaining = cursor.char(end), quotes.after(cursor, end)
        if char in CLOSERS + "'" or len(remaining.opened) < len(quotes.opened):
            closed = True
        elif char not in MARKS + "…":
            break
        end, quotes = end + 1, remaining
    if closed:
        goes_on = _follows_quotation(cursor, end)
    else:
        goes_on = mark in "!?" and _follows_exclamation(cursor, at, end)
    return None if goes_on or quotes.close_soon(cursor, end) else end


def _is_full_stop(cursor: Cursor, at: int) -> bool:
    before, after = cursor.char(at - 1), cursor.char(at + 1)
    if before in ". \n" or after in ".,、":
        return False
    if not before.isascii():
        return not _is_lower_case(after)  # 資料.pdf
    if is_latin(after) or after in "/_-*" or "ぁ" <= after <= "ん":
        return False
    start = max(0, at - 12)
    if any(pattern.search(cursor.shape, start, at) for pattern in (_ABBREVIATION, _LIST_NUMBER)):
        return False
    following = cursor.char(cursor.skip(SPACES, at + 1))
    if following.isdigit():
        return not _NUMBERING.search(cursor.shape, start, at)
    return not _is_lower_case(following)


def _follows_quotation(cursor: Cursor, end: int) -> bool:
    """As in 「はい。」と言った, or "Stop!" he said."""
    following = cursor.char(cursor.skip(SPACES, end))
    return following in _PARTICLES or _is_lower_case(following)


def _follows_exclamation(cursor: Cursor, at: int, end: int) -> bool:
    """As in すごい！と思った, a != b or example.com/?q=1."""
    following = cursor.char(end)
    if following == "と":  # but not とても or ところで
        verb = cursor.char(end + 1)
        return verb in "いのか、" or "一" <= verb <= "鿿"
    in_query = cursor.char(at) == "?" and cursor.char(at - 1).isascii()
    return following in "っ=、" or (in_query and _is_lower_case(following))


def _is_lower_case(char: str) -> bool:
    return "a" <= char <= "z"
