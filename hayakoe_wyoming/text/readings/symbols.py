"""Symbols become words, pauses or nothing, and punctuation gets the voices' spelling."""

from hayakoe_wyoming.text.kana import JAPANESE, KANJI
from hayakoe_wyoming.text.readings.rule import HELD, Rule, any_of, lookup_table, rule

_WORDS = lookup_table("symbols")
_NOUN = rf"\w{KANJI}ァ-ヶ０-９{HELD}"
_MARKS = "!?,.'-"

# Before English is read, while Latin words can still be told from others.
WORD_RULES: tuple[Rule, ...] = (
    rule(r"(?<=[ァ-ヶ])~+(?![\d~])(?=[ァ-ヶ][~ー]|[ァ-ヶ]{0,2}(?![ァ-ー]))(?![一-鿿])", "ー"),
    rule(rf"(?:(?<=[{_NOUN}ー)%])|(?<=\dつ)) ?~ ?(?=[{_NOUN}])", "から"),
    rule(r"(?:(?<=\d[時分日月円度])|(?<=曜)|(?<=曜日)|(?<=\d)) ?~(?!から)", "から"),
    rule(r"(?<=[ぁ-ゖァ-ヶー])(?<![はがを])~|(?<=[ぁ-ゖ])~(?!\d)", "ー"),
    rule(r"(\d[^\d\s、。]{0,8}) ?(?:→|⇒|->) ?(?=\d|マイナス)", r"\1から"),
    rule(r"(?i)\bno\. ?(?=\d)|(?<![A-Za-z])#(?=[\d０-９])", "ナンバー"),
    rule(r"(?<=[\w])\.(?=[A-Za-z]{2})(?<!\d\.)|(?<=\d)\.(?=[a-z]{2})", "ドット"),
    rule(r"(?<=[A-Za-z])(?:[_/-]+(?=[\w０-９])|\.(?=[A-Za-z0-9]\b))|(?<=\d)_(?=\w)", " "),
    rule(r"\((株|有)\)", lambda match: {"株": "株式会社", "有": "有限会社"}[match[1]]),
    rule(r"[-=]+>|<[-=]{2,}|[=*+<>#@&%]{3,}|\|+", "、"),
    rule(r"(?<!\d)(?<!\d )[<>](?! ?(?:[\d=]|マイナス))", "'"),
    rule(any_of(_WORDS), lambda match: _WORDS[match[0]]),
)

PUNCTUATION_RULES: tuple[Rule, ...] = (
    rule("・{3,}", "..."),
    rule(r"(?<!\d)\.|\.(?!\d)", "。"),
    rule("[,:;・/→←↑↓⇒⇔]", "、"),
    rule('[「」『』()\\[\\]【】《》〈〉〔〕“”〝〟"]', "'"),
    rule("―", "-"),
    rule(f"[^0-9A-Z０-９Ａ-ＺΑ-Ωα-ω{JAPANESE}{HELD}、。{_MARKS}]+", " "),
    # A space parts two numbers, and a measurement from the next name; otherwise it is silent.
    rule(r"(?<=\d) (?=\d)|(?<=[０-９]) (?=[\d０-９])", "、"),
    rule(rf"(\d(?:度|円|[ァ-ー]{{3,10}})) (?!以|未満|前|後|程|弱|強|分|台)(?=[{KANJI}])", r"\1、"),
    rule(f"(?<![{KANJI}]) | (?![{KANJI}])", ""),
    rule("、{2,}", "、"),
    rule(f"([、。{_MARKS}]{{8}})[、。{_MARKS}]+", r"\1"),
)
