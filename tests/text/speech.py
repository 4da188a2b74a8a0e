"""What the front end's tests share."""

import re

from hayakoe_wyoming.text.accent import write_notation
from hayakoe_wyoming.text.frontend import FrontEnd
from hayakoe_wyoming.text.kana import PHONES, split_moras, usual_spelling


def kana(*parts, dictionary=None):
    """The reading, without punctuation."""
    return re.sub("[^ァ-ー]", "", "".join(u.kana for u in FrontEnd(dictionary).analyse(parts)))


def notation(*parts, dictionary=None):
    return "".join(map(write_notation, FrontEnd(dictionary).analyse(parts)))


def phones(utterance):
    return [phone for word in utterance.words for phone in word.phones]


def tones(utterance):
    return [tone for word in utterance.words for tone in word.tones]


def sound(reading):
    """One spelling for readings that sound alike: トウ and トー, ヲ and オ, ヴ and ブ."""
    text = ""
    for mora in split_moras(reading):
        text += text[-1:] if mora == "ー" else "".join(PHONES[usual_spelling(mora)])
    return re.sub("(?<=e)i+", lambda m: "e" * len(m[0]), re.sub("(?<=o)u", "o", text)).replace(
        "v", "b"
    )
