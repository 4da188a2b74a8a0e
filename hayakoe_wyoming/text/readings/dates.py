"""Dates, weekdays, clock times and durations."""

import re

from hayakoe_wyoming.text.kana import KANJI
from hayakoe_wyoming.text.readings.rule import Match, Rule, follows, precedes, rule

_YEAR = r"(?<![\d.])(?P<year>(?:19|2[01])\d\d)"
_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?!\d)"
_CLOCK = r"\d{1,2}:[0-5]\d(?::[0-5]\d)?"
_WEEKDAY = "[月火水木金土日]"
_ERAS = {"R": "令和", "H": "平成", "S": "昭和"}
_ENGLISH_DAYS = dict(
    zip(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "月火水木金土日", strict=True)
)
_ENGLISH_MONTHS = [
    "Jan",
    "Feb",
    "Mar",
    "Apr",
    "May",
    "Jun",
    "Jul",
    "Aug",
    "Sep",
    "Oct",
    "Nov",
    "Dec",
]
_MERIDIEM = r"(?P<half>[AaPp])\.?[Mm]\b\.?"

_LONG_SPAN = "所要|睡眠|稼働|勤務|運転|作業|滞在|使用|点灯|起動|充電|連続"
_SPAN_BEFORE = (
    rf"(?:残り|あと|経過|録画|動画|タイマー|長さ|タイム|ラップ|ペース|合計|(?:{_LONG_SPAN}|再生|通話|待ち|録画|調理)時間"
    r"|\d日と)(?:時間)?[はがをも:、 約]*$"
)
_SPAN_AFTER = "[がをも]?(?:経過|経ち|経っ|かか|掛か|残|間)|のタイマー|後"
_RATIO_BEFORE = "(?:比|比率|割合|スコア|縮尺)[はがを:]?$"

_FRACTION_BEFORE = r"(?:さじ|匙|カップ|約|およそ|全体の|残り|確率は?|割合は|進捗は?|\dと)$"
_FRACTION_AFTER = (
    "[個本枚杯片丁玉束袋缶合量倍株]|切れ|カップ|ページ|サイズ|インチ|程度|ほど|以[下上]|完了|ずつ|だけ"
    "|に(?:減|薄|切|縮|カット)"
)
_DATE_BEFORE = "(?:日|日付|期限|予定|締め?切り?|次回|前回|[来今先]週|[来今去]年)[はがのを:、]?$|~$"
_DATE_AFTER = rf"\(|{_WEEKDAY}曜|から|まで|~|以降|時点|現在|\d|の(?:予定|天気|朝|昼|夜|午)|[はに]"


def _date(match: Match) -> str:
    fields = match.groupdict()
    units = (("year", "年"), ("month", "月"), ("day", "日"))
    return "".join(f"{int(fields[name])}{unit}" for name, unit in units if fields.get(name))


def _dotted_date(match: Match) -> str:
    """2027.01.02 is a date, but 2027.1.2 is more often a release of Home Assistant."""
    is_date = ".0" in match[0] or follows(match, _DATE_BEFORE) or precedes(match, rf"\({_WEEKDAY}")
    return _date(match) if is_date else match[0]


def _timestamp(match: Match) -> str:
    offset = (match["zone"] or "+0900").replace(":", "")
    if offset == "+0900":
        zone = ""
    elif offset in ("Z", "+0000"):
        zone = "協定世界時"
    else:
        zone = f"UTC{offset[0]}{span(int(offset[1:3]), int(offset[3:]), 0)}の"
    return f"{zone}{match['date']} {clock(*map(int, match['clock'].split(':')))}"


def _slashed(match: Match) -> str:
    """1/2 is a date or a fraction, and 120/80 is neither."""
    first, second = int(match[1]), int(match[2])
    is_fraction = follows(match, _FRACTION_BEFORE) or precedes(match, _FRACTION_AFTER)
    if not is_fraction and (precedes(match, "[度°%]") or 1900 < first < second < 2200):
        return f"{first}、{second}"
    if not is_fraction and 1 <= first <= 12 and 1 <= second <= 31:
        is_dated = follows(match, _DATE_BEFORE) or precedes(match, _DATE_AFTER)
        if is_dated or not first < second <= 4 or "0" in match[0]:
            return f"{first}月{second}日"
    return f"{second}分の{first}" if is_fraction or first <= second else f"{first}の{second}"


def clock(hours: int, minutes: int, seconds: int = 0) -> str:
    return f"{hours}時" + f"{minutes}分" * bool(minutes or seconds) + f"{seconds}秒" * bool(seconds)


def span(hours: int, minutes: int, seconds: int) -> str:
    amounts = ((hours, "時間"), (minutes, "分"), (seconds, "秒"))
    return "".join(f"{amount}{unit}" for amount, unit in amounts if amount) or "0秒"


def _colons(match: Match) -> str:
    """7:30 is a time of day unless the words around it make it a length of time or a ratio."""
    fields = [int(field) for field in match[1].split(":")]
    if follows(match, _RATIO_BEFORE):
        return match[0]
    is_span = follows(match, _SPAN_BEFORE) or precedes(match, _SPAN_AFTER) or fields[0] > 29
    if len(fields) == 3:
        is_moment = follows(match, "(?:時刻|現在|日|午前).?$") or precedes(match, "に|から|まで")
        return span(*fields) if is_span or not (fields[0] or is_moment) else clock(*fields)
    first, second = fields
    if not is_span or (first < 30 and precedes(match, "に|から|まで")):
        return clock(first, second)
    return span(first, second, 0) if follows(match, _LONG_SPAN) else span(0, first, second)


def _meridiem(match: Match) -> str:
    time = match["time"] + "時" * match["time"].isdigit()
    if int(re.split("[:時]", time)[0]) > 12 or follows(match, "午[前後]$"):
        return time
    return ("午前" if match["half"] in "Aa" else "午後") + time


def _lettered_span(match: Match) -> str:
    """2h15m, and ISO 8601's PT2H15M."""
    units = {"d": "日", "h": "時間", "m": "分", "s": "秒"}
    amounts = re.findall(r"(\d+)([dhms])", match[0].lower().replace(" ", ""))
    return "".join(amount + units[unit] for amount, unit in amounts)


def _weekdays(match: Match) -> str:
    return re.sub(_WEEKDAY, r"\g<0>曜", match[0].replace("-", "~").replace("/", "・"))


def _english_date(match: Match) -> str:
    year = f"{match['year']}年" if match["year"] else ""
    return f"{year}{_ENGLISH_MONTHS.index(match['name']) + 1}月{int(match['day'])}日"


RULES: tuple[Rule, ...] = (
    rule(
        rf"(?P<date>\d{{4}}[-/]\d\d[-/]\d\d)[T ](?P<clock>{_CLOCK})(?:\.\d+)?"
        r"(?P<zone>Z|\+\d\d:?\d\d|(?<=:\d\d:\d\d)-\d\d:\d\d(?!:))?(?! ?[AaPp][Mm])",
        _timestamp,
    ),
    rule(
        rf"{_YEAR}([-/]){_MONTH}\2{_DAY}(?: ?-(?= ?\d{{4}}[-/]))?",
        lambda m: _date(m) + "~" * m[0].endswith("-"),
    ),
    rule(rf"{_YEAR}\.{_MONTH}\.{_DAY}(?!\.\d)", _dotted_date),
    rule(rf"(?<![\d/]){_MONTH}/{_DAY}/{_YEAR}(?!\d)", _date),
    rule(rf"(?<![\d/]){_DAY}/{_MONTH}/{_YEAR}(?!\d)", _date),
    rule(rf"{_YEAR}(?:/|-(?=\d\d)){_MONTH}(?![\d/-])", _date),
    rule(
        rf"\b([RHS])(?P<year>\d\d?)(?:([./]){_MONTH}\3{_DAY}|年)",
        lambda match: _ERAS[match[1]] + _date(match),
    ),
    rule(r"(令和|平成|昭和)1年", r"\1元年"),
    rule(
        rf"\b(?P<name>{'|'.join(_ENGLISH_MONTHS)})(?:[a-z]{{0,5}}(?:ary|ch|il|e|y|ust|ber)|\.)? "
        rf"{_DAY}(?:st|nd|rd|th)?(?:,? {_YEAR})?",
        _english_date,
    ),
    rule(r"(?<![\d/])(\d\d?/\d\d?) ?- ?(?=\d\d?/\d)", r"\1~"),
    rule(r"(?<![\w/.])(\d{1,6}) ?/ ?(\d{1,6})(?![\d/]|\.\d)", _slashed),
    rule(
        rf"(?i)(?<=[日\d]) ?\(({'|'.join(_ENGLISH_DAYS)})\.?\)",
        lambda match: f"({_ENGLISH_DAYS[match[1].lower()]})",
    ),
    rule(
        rf" ?\(({_WEEKDAY})(?:曜日?)?(?:[・、/ ]?(祝)日?)?\)",
        lambda m: f" {m[1]}曜日" + "、祝日" * bool(m[2]),
    ),
    rule(r"(?<=[日月]) ?\(祝\)", "、祝日"),
    rule(
        rf"(?:(?<![\d{KANJI}])|(?<=毎週)){_WEEKDAY}(?:[・、,/~-]{_WEEKDAY}){{1,6}}(?![{KANJI}])",
        _weekdays,
    ),
    rule(rf"(?<=毎週){_WEEKDAY}(?![{KANJI}])", _weekdays),
    rule(r"(?:(?<=曜)|(?<=曜日)) ?- ?(?=.曜|\d\d?月)", "~"),
    rule(rf"({_CLOCK}(?: ?[AaPp][Mm])?) ?[-―] ?(?=(?:翌|[AaPp][Mm] ?)?{_CLOCK})", r"\1~"),
    rule(rf"(?<![\w.:])(?P<time>{_CLOCK}|1[0-2]|[1-9]) ?{_MERIDIEM}(?!\d)", _meridiem),
    rule(rf"\b(?P<half>[AaPp])\.?[Mm]\.? ?(?P<time>{_CLOCK}|\d\d?時)", _meridiem),
    rule(r"(?<![\d.])(\d+) days?, ?(?=\d+:\d\d:)", r"\1日と"),
    rule(
        r"(?<!\d)(?<!\d[:.])(\d{1,3}(?::[0-5]\d){1,2})(?!:?\d)(?:(?<=:\d\d:\d\d)\.\d+)?(?:分(?![かけ]))?",
        _colons,
    ),
    rule(r"\bP(?:\d{1,4}D)?T(?:\d{1,6}[HMS]){1,3}\b", _lettered_span),
    rule(
        r"(?<![\w.])(?:\d+ ?(?:d|h|hrs?|m|mins?|s|secs?)(?![A-Za-z/]) ?){2,4}",
        lambda m: _lettered_span(m) if re.search("[dhs]", m[0]) else m[0],
    ),
    rule(r"(?<=時) ?00分(?! ?\d)|(?<=分) ?00秒", ""),
)
