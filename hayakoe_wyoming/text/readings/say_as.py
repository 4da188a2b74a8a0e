"""Text that the writer asked to have read as a date, as digits and so on."""

import re
from collections.abc import Callable

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.readings import dates
from hayakoe_wyoming.text.readings.characters import normalise
from hayakoe_wyoming.text.readings.identifiers import grouped_digits
from hayakoe_wyoming.text.readings.rule import spelled
from hayakoe_wyoming.text.segment import Interpreted

_SIGN_NAMES = {
    "-": "ハイフン",
    ".": "ドット",
    "_": "アンダーバー",
    "/": "スラッシュ",
    "#": "シャープ",
}
_DATE_FIELDS = {"y": ("年", 9999), "m": ("月", 12), "d": ("日", 31)}


def _characters(text: str, _format: str | None) -> str:
    text = re.sub("[A-Za-z0-9]+", lambda run: spelled(run[0]), text)
    return text.replace(" ", "、").translate(str.maketrans(_SIGN_NAMES))


def _digits(text: str, _format: str | None) -> str | None:
    text = re.sub("[0-9]+", lambda run: spelled(run[0]), text.replace(",", ""))
    return re.sub("[ -]+", "、", text).replace(".", "点") if re.search("[０-９]", text) else None


def _cardinal(text: str, _format: str | None) -> str | None:
    number = re.fullmatch(r"([-+]?)0*([0-9]{1,16}(?:\.[0-9]+)?)", re.sub("[, ]", "", text))
    return number[1] + number[2] if number else None


def _ordinal(text: str, _format: str | None) -> str | None:
    number = re.fullmatch("第?([0-9]{1,16})(?:st|nd|rd|th|番目?)?", text.replace(",", ""))
    return f"{int(number[1])}番目" if number else None


def _date(text: str, order: str | None) -> str | None:
    if order and not (set(order) <= set("ymd") and len(set(order)) == len(order)):
        raise TextError(f"unknown date format {order[:20]!r}; use y, m and d, as in ymd or md")
    if re.fullmatch("[0-9]{8}", text):
        numbers = re.findall(
            "".join("(....)" if f == "y" else "(..)" for f in order or "ymd"), text
        )[0]
    else:
        numbers = re.findall("[0-9]{1,9}", text)
    if not numbers:
        return None
    order = order or ("ymd" if len(numbers[0]) > 2 or len(numbers) > 2 else "md")[: len(numbers)]
    fields = dict(zip(order, map(int, numbers), strict=False))
    if len(order) != len(numbers) or not all(
        1 <= n <= _DATE_FIELDS[f][1] for f, n in fields.items()
    ):
        return None
    return "".join(f"{fields[f]}{unit}" for f, (unit, _) in _DATE_FIELDS.items() if f in fields)


def _time(text: str, _format: str | None) -> str | None:
    time = re.fullmatch(r"(\D*)([012]?\d):([0-5]\d)(?::([0-5]\d))?(\D*)", text, re.ASCII)
    if not time:
        return text if re.search(r"\d ?(時|[AaPp]\.?[Mm])", text) else None
    half = re.search(r"([ap])\.?m", text.lower())
    before = {"a": "午前", "p": "午後"}[half[1]] if half else time[1]
    return (
        before + dates.clock(int(time[2]), int(time[3]), int(time[4] or 0)) + time[5] * (not half)
    )


def _duration(text: str, order: str | None) -> str | None:
    if not re.fullmatch("[0-9]{1,6}(:[0-9]{1,2}){0,2}", text):
        return text if re.search("[0-9] ?[A-Za-z時分秒日]", text) else None
    numbers = [int(number) for number in text.split(":")]
    units = re.sub("[^hms]", "", order or "")
    fields = dict(zip(dict.fromkeys(units) or "hms"[-len(numbers) :], numbers, strict=False))
    return (
        dates.span(*(fields.get(unit, 0) for unit in "hms"))
        if len(fields) == len(numbers)
        else None
    )


def _telephone(text: str, _format: str | None) -> str | None:
    if not re.fullmatch(r"[-+#()0-9A-Za-z. ]+", text):
        return None
    return {"+": "プラス", "#": "シャープ"}.get(text[0], "") + grouped_digits(text)


def _fraction(text: str, _format: str | None) -> str | None:
    parts = re.fullmatch("(-?)(?:([0-9]+)[ +])?([0-9]+) ?/ ?([0-9]+)", text)
    if not parts:
        return None
    return f"{parts[1]}{parts[2] + 'と' if parts[2] else ''}{parts[4]}分の{parts[3]}"


_KINDS: dict[str, tuple[Callable[[str, str | None], str | None], str]] = {
    "characters": (_characters, "ABC"),
    "spell-out": (_characters, "ABC"),
    "digits": (_digits, "1234"),
    "cardinal": (_cardinal, "1234"),
    "number": (_cardinal, "1234"),
    "ordinal": (_ordinal, "3"),
    "date": (_date, "2027-01-02"),
    "time": (_time, "7:30"),
    "duration": (_duration, "1:30:00"),
    "telephone": (_telephone, "03-1234-5678"),
    "fraction": (_fraction, "2/3"),
}


def interpret(part: Interpreted) -> str:
    """The text, rewritten so that the rules can read it only as asked."""
    if part.kind not in _KINDS:
        raise TextError(f"cannot interpret text as {part.kind[:40]!r}; use {', '.join(_KINDS)}")
    rewrite, example = _KINDS[part.kind]
    text = rewrite(normalise(part.text).strip(), part.format)
    if text is None:
        raise TextError(f"cannot read {part.text[:40]!r} as {part.kind}; write it like {example}")
    return text
