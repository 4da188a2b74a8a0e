"""Japanese words that Open JTalk misreads, and letters and digits said one by one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hayakoe_wyoming.text.kana import split_moras
from hayakoe_wyoming.text.readings.rule import Fixed, Piece, lookup_table, table

_NAMES = lookup_table("letters")
_NUMERALS = str.maketrans("0123456789", "零一二三四五六七八九")
_WORDS = [(re.compile(pattern), kana, int(accent)) for pattern, kana, accent in table("words")]
_SETTLED = re.compile(
    "([０-９]{1,2}|[Ａ-Ｚ]{1,6}|" + "|".join(pattern.pattern for pattern, _, _ in _WORDS) + ")"
)
_HETERONYMS: dict[str, list[tuple[re.Pattern[str], str, int]]] = defaultdict(list)
for _surface, _kana, _accent, _context in table("heteronyms"):
    _HETERONYMS[_surface].append((re.compile(_context), _kana, int(_accent)))
_NEIGHBOURS = 8
_STOPS = str.maketrans("、。’", ",.'")


def settle(text: str) -> Iterator[Piece]:
    """The text, with the words whose sound we know better than Open JTalk set apart."""
    end = 0
    for match in _SETTLED.finditer(text):
        yield text[end : match.start()]
        end = match.end()
        yield next(
            (
                Fixed(match[0], kana, None if accent < 0 else accent)
                for pattern, kana, accent in _WORDS
                if pattern.match(text, match.start())
            ),
            None,
        ) or _spelled_out(match[0])
    yield text[end:]


def _spelled_out(wide: str) -> Fixed:
    """Letters, or a pair of digits: the pitch falls in the last of them."""
    characters = unicodedata.normalize("NFKC", wide)
    names = [_NAMES[character] for character in characters]
    accent = len(split_moras("".join(names[:-1]))) + 1
    return Fixed(characters.translate(_NUMERALS), "".join(names), accent)


def reading_in_context(surfaces: Sequence[str], index: int) -> tuple[str, int] | None:
    """The reading and accent of a tagged word, where its neighbours call for another."""
    if surfaces[index] not in _HETERONYMS:
        return None
    before = "".join(surfaces[max(0, index - _NEIGHBOURS) : index])
    after = "".join(surfaces[index + 1 : index + _NEIGHBOURS])
    context = unicodedata.normalize("NFKC", f"{before}_{after}").translate(_STOPS)
    for pattern, kana, accent in _HETERONYMS[surfaces[index]]:
        if pattern.search(context):
            return kana, accent
    return None
