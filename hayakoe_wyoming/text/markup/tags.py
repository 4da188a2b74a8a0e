"""The syntax that HTML and SSML share. What is not a well-formed, known tag stays text."""

import html
import re
from html.entities import html5

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.cursor import SPACES, Cursor
from hayakoe_wyoming.text.markup.elements import DIRECTING, SSML, is_known
from hayakoe_wyoming.text.markup.tokens import Found, Tag, Token

LONGEST_TAG = 2000

_DOUBLE, _SINGLE = '"“”„″〝〟', "'‘’′"
# A quote closes its value only before a space or the tag's end, so ph='ア'メ' keeps its accent.
_QUOTED = "|".join(rf"[{q}](?:[^{q}<]|[{q}](?!\s|/?>))*+[{q}]?" for q in (_DOUBLE, _SINGLE))
_KEY = r"[A-Za-z][-A-Za-z0-9_:]*+"
_ATTRIBUTE = re.compile(rf"({_KEY}) *= *({_QUOTED}|(?:[^\s<>/。]|/(?!>))*+)")
# Any other bare word shows that this is a comparison, as in `a<b and c>d`.
_FLAG = (
    "allowfullscreen|async|autoplay|checked|controls|data-[-a-z]+|defer|disabled|download|hidden"
    "|loop|multiple|muted|open|playsinline|readonly|required|reversed|selected"
)
_ATTRIBUTES = re.compile(rf"(?:\s++(?:{_ATTRIBUTE.pattern}|(?:{_FLAG})\b))*+\s*+({_KEY} *)?")
_NAME = re.compile(_KEY)
_ENTITY = re.compile(r"#?[A-Za-z0-9]*")
_NUMERIC_ENTITY = re.compile(r"#[0-9]+;|#[xX][0-9A-Fa-f]+;")
_ADDRESS = re.compile(r"[^\s<>。]*")


def _until(closer: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?!{closer}).)*+", re.DOTALL | re.IGNORECASE)


_DECLARATIONS = {
    opener: (_until(re.escape(closer)), closer)
    for opener, closer in {
        "<!--": "-->",
        "<?xml": ">",
        "<!doctype": ">",
        "<![cdata[": "]]>",
    }.items()
}
# A 。 shows that the tag was only mentioned in prose, and that no closing tag will come.
_UNSEEN = {name: _until(f"</{name}>|。") for name in ("script", "style", "rt", "rp")}


def entity(cursor: Cursor, at: int) -> Found:
    end = cursor.skip(_ENTITY, at + 1, limit=32)
    name = cursor.shape[at + 1 : end] + cursor.char(end)
    if not name.endswith(";") or not (name in html5 or _NUMERIC_ENTITY.fullmatch(name)):
        return None
    text = html.unescape(f"&{name}")
    return end + 1, [" " if text.isspace() else text]


def angle_bracket(cursor: Cursor, at: int) -> Found:
    if cursor.char(at + 1) in "!?":
        return _declaration(cursor, at)
    if cursor.has("<http://", at) or cursor.has("<https://", at):
        end = cursor.skip(_ADDRESS, at + 1, LONGEST_TAG)
        return (end + 1, [cursor.text[at + 1 : end]]) if cursor.char(end) == ">" else None
    return _tag(cursor, at)


def _declaration(cursor: Cursor, at: int) -> Found:
    for opener, (content, closer) in _DECLARATIONS.items():
        if cursor.has(opener, at):
            start = at + len(opener)
            end = _skip_within_limit(cursor, content, start, opener)
            if cursor.has(closer, end):
                spoken = cursor.text[start:end] if closer == "]]>" else ""
                return end + len(closer), [" ".join(spoken.split())]
    return None


def _tag(cursor: Cursor, at: int) -> Found:
    closing = cursor.char(at + 1) == "/"
    start = cursor.skip(_NAME, at + 1 + closing, limit=40)
    name = cursor.shape[at + 1 + closing : start].lower()
    if not is_known(name):
        return None
    if name not in SSML and cursor.char(cursor.skip(SPACES, start)) == "\n":
        return None  # a line that ends in `a<b` is not kept waiting
    end = _skip_within_limit(cursor, _ATTRIBUTES, start, f"<{name}>")
    empty = cursor.char(end) == "/"
    attributes = _ATTRIBUTES.match(cursor.shape, start, end)
    if cursor.char(end + empty) != ">" or not attributes or attributes[3]:
        if name in DIRECTING and cursor.char(start).isspace():
            raise TextError(
                f'{cursor.text[at:end][:60]!r} is not a whole tag: write <{name} name="value">'
            )
        return None
    tags: list[Token] = [Tag(name, _attributes(cursor, start, end), closing)]
    end += empty + 1
    if empty:
        tags.append(Tag(name, {}, closing=True))
    elif name in _UNSEEN and not closing:
        content_end = _skip_within_limit(cursor, _UNSEEN[name], end, f"<{name}>")
        end = content_end if cursor.char(content_end) == "<" else end
    return end, tags


def _attributes(cursor: Cursor, start: int, end: int) -> dict[str, str]:
    attributes = {}
    for match in _ATTRIBUTE.finditer(cursor.shape, start, end):
        value = cursor.text[match.start(2) : match.end(2)]
        if match[2].startswith((*_DOUBLE, *_SINGLE)):
            value = value[1:-1]
        attributes[match[1].lower()] = " ".join(html.unescape(value).split())
    return attributes


def _skip_within_limit(cursor: Cursor, pattern: re.Pattern[str], at: int, what: str) -> int:
    end = cursor.skip(pattern, at, LONGEST_TAG + 1)
    if end - at > LONGEST_TAG:
        raise TextError(f"{what} is over {LONGEST_TAG} characters long: close or shorten it")
    return end
