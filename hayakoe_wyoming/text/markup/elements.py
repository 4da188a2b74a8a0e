"""The names of the HTML and SSML elements that are understood."""

import re


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


DIRECTING = _names("break phoneme prosody say-as sub voice")
SSML = DIRECTING | _names(
    "audio desc emphasis lang lexicon lookup mark meta metadata speak token w"
)
PARAGRAPHS = _names(
    "article aside blockquote details dl figure footer h1 h2 h3 h4 h5 h6 header hr main nav ol p "
    "paragraph pre section table title ul"
)
SENTENCES = _names("br caption dd div dt figcaption li option s sentence speak summary tr")
CELLS = _names("td th")
_INLINE = _names(
    "a abbr address b bdi bdo big body button center cite code col colgroup del dfn em font form "
    "head html i iframe img input ins kbd label link picture q rb rp rt ruby samp script select "
    "small source span strike strong style sup tbody textarea tfoot thead time tt u var video wbr"
)
_KNOWN = SSML | PARAGRAPHS | SENTENCES | CELLS | _INLINE
_VENDOR_EXTENSION = re.compile(r"(?:amazon|google|mstts):[-a-z]+")


def is_known(name: str) -> bool:
    return name in _KNOWN or _VENDOR_EXTENSION.fullmatch(name) is not None
