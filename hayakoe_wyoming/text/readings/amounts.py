"""Numbers with their signs, ranges, units and currencies."""

from hayakoe_wyoming.text.kana import KANJI
from hayakoe_wyoming.text.readings.rule import (
    HELD,
    NUMBER,
    Match,
    Rule,
    any_of,
    follows,
    lookup_table,
    precedes,
    rule,
)

UNITS = lookup_table("units")
_CURRENCIES = lookup_table("currencies")
_MEASURES = UNITS | _CURRENCIES
_UNIT = rf"{any_of(_MEASURES)}(?!(?<=[A-Za-z0-9])[A-Za-z0-9])"
_AMOUNT = rf"{NUMBER}[千万億兆]?"
_SPAN = rf"[-+]?{_AMOUNT}(?: ?~ ?[-+]?{_AMOUNT})?"
_SIGNS = {"-": "マイナス", "+": "プラス", "±": "プラスマイナス", "+/-": "プラスマイナス"}
_PER_TIME = {"秒": "毎秒", "分": "毎分", "時間": "毎時", "時": "毎時"}
_SPEEDS = {"秒": "秒速", "分": "分速", "時間": "時速", "時": "時速"}
_PER_WORD = "時間|[秒分時日週月年人個回枚本台泊]|キロ|リットル"
_SCORE_BEFORE = "(?:スコア|試合|結果|得点|対戦).{0,3}$"
_SCORE_AFTER = "で.{0,8}(?:勝|負|敗|引き分|リード|終)|の(?:同点|引き分|勝|スコア)"


def _without_float_noise(match: Match) -> str:
    return f"{float(match[0]):.8f}".rstrip("0").rstrip(".")


def _hyphenated(match: Match) -> str:
    """3-5 is a range, a score or part of an address."""
    numbers = match[0].replace(" ", "").split("-")
    if len(numbers) == 2:
        if follows(match, _SCORE_BEFORE) or precedes(match, _SCORE_AFTER):
            return "対".join(numbers)
        is_address = follows(match, "(?:丁目|[町区市]|住所.*)$") or precedes(match, "番地|号")
        if float(numbers[0]) < float(numbers[1]) and not is_address:
            return "~".join(numbers)
    return "の".join(numbers)


def _rate(match: Match) -> str:
    amount, unit = match["amount"], _MEASURES.get(match["unit"], match["unit"])
    per = _MEASURES.get(match["per"], match["per"])
    if per in _SPEEDS and unit in ("メートル", "キロメートル"):
        speed = "" if follows(match, "[秒分時風]速(?:約|およそ)?$") else _SPEEDS[per]
        return speed + amount + unit
    if match["unit"] in UNITS and per in _PER_TIME:
        return amount + unit + _PER_TIME[per]
    if match["unit"] in UNITS and match["per"] in UNITS and per != "日" and not match["count"]:
        return f"{amount}{unit}パー{per}"
    return f"{match['count'] or 1}{'か月' if per == '月' else per}あたり{amount}{unit}"


def _with_unit(match: Match) -> str:
    amount, symbol = match["amount"], match["unit"]
    if symbol == "K" and len(amount) < 3:  # 4K is a picture, 2700K a colour
        return match[0]
    if symbol in ("in", "st", "us") and precedes(match, "[A-Za-z0-9]"):  # 3 in 1
        return match[0]
    if symbol == "m" and precedes(match, "後|経過|間隔で更新"):
        return amount + "分"
    prefix, _, unit = _MEASURES[symbol].rpartition("_")
    return ("" if prefix and follows(match, f"{prefix}$") else prefix) + amount + unit


RULES: tuple[Rule, ...] = (
    rule(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})++(?!\d)", lambda m: m[0].replace(",", "")),
    rule(r"(?<![\d.])\d{1,9}\.\d{0,8}(?:0{7}|9{7})\d{1,9}(?!\d)", _without_float_noise),
    rule(r"(?<=[はが= ])\.(?=\d)", "0."),
    rule(r"(?<=\d)[eE]([-+])0?(\d\d?)\b", r"かける10の\1\2乗"),
    rule(r"° (?=[CF]\b)", "°"),
    rule(r"(?<=\d度) ?C\b|(?<=%) ?RH\b", ""),
    rule(r"(?<=[a-z])\^(?=[23])|(?<=[WN])[・⋅](?=[hm]\b)", ""),
    rule(r"(?<=[はが ])ー(?=\d[\d.]{0,5} ?[度°])", "-"),
    rule(
        rf"(?<![A-Za-z])({any_of(_CURRENCIES)}|\\) ?(-?{NUMBER}(?:[万億]\d*+)?)円?",
        lambda match: match[2] + _CURRENCIES.get(match[1], "円"),
    ),
    rule(r"(?:(?<=マイナス)|(?<=氷点下))-(?=\d)", ""),
    rule(r"(?<=\d)(?:st|nd|rd|th)\b", "番目"),
    rule(r"\bB(\d)F\b", r"地下\1階"),
    rule(
        r"(?<![\w.])(\d\d?)F\b", lambda m: m[1] + ("°F" if follows(m, "[気室体]温|温度") else "階")
    ),
    # Arithmetic, before its signs are taken for ranges and negative numbers.
    rule(r"(?<=\d) ?- ?(?=[\d.+*×÷ -]{1,24}(?:=|はいくつ))", "ひく"),
    rule(r"(?<=\d) ?\+ ?(?=\d)", "たす"),
    rule(r"(?<=\d) ?[x*] ?(?=\d)|(?<![A-Za-z0-9])[x×](?=\d)|(?<=\w) ?× ?(?=\w)", "かける"),
    rule(r"(?<=\d)\^(-?\d+)", r"の\1乗"),
    rule(r"(?<=\d):(?=\d)", "対"),
    rule(rf"(?<![\w.]){NUMBER}(?:(?:-| - ){NUMBER})++", _hyphenated),
    rule(rf"(?<=\d)( ?[^\d\s.-]{{1,4}}) ?- ?(?=-?{NUMBER}\1)", r"\1~"),
    rule(r"(?<=\d[時分日]) ?- ?(?=\d\d?[時月])", "~"),
    # These counters change how the number before them sounds: ふたりからさんにん.
    rule(r"(?<=\d) ?~ ?(?=\d\d? ?(時間|[人日つ時月]))", r"\1~"),
    rule(
        rf"(?P<amount>{_SPAN}) ?(?P<unit>{_UNIT}|[{KANJI}ァ-ー]{{1,6}}) ?/ ?"
        rf"(?P<count>100(?=k?[mg]))?(?P<per>{_UNIT}|(?:{_PER_WORD})(?![{KANJI}]))",
        _rate,
    ),
    rule(rf"(?<![A-Za-z_])(?P<amount>{_SPAN}) ?(?P<unit>{_UNIT})(?!-[A-Za-z])", _with_unit),
    rule(
        rf"(?<![A-Za-z0-9-])(\+/-|[-+±])(?=\d|{HELD})|± ",
        lambda match: _SIGNS[match[0].strip()],
    ),
    rule(r"(?<=[はが])- (?=\d)", "マイナス"),
)
