"""The values of SSML's `break` and `prosody` attributes."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.markup.tokens import Tag
from hayakoe_wyoming.text.segment import Direction

LONGEST_BREAK_S = 10

_STRENGTHS = {
    "none": 0.0,
    "x-weak": 0.1,
    "weak": 0.2,
    "medium": 0.4,
    "strong": 0.7,
    "x-strong": 1.2,
}
_SECONDS = {"s": 1, "秒": 1, "ms": 1000, "ミリ秒": 1000}
_AMOUNT = re.compile(r"([+-]?) ?([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+) ?(.*)")


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    keywords: dict[str, float]
    unit: str | None = None  # the logarithmic unit that it takes


_SCALES = {
    "rate": _Scale(0.25, 4, {"x-slow": 0.5, "slow": 0.75, "fast": 1.25, "x-fast": 1.5}),
    "volume": _Scale(
        0, 4, {"silent": 0, "x-soft": 0.25, "soft": 0.5, "loud": 1.4, "x-loud": 2}, "dB"
    ),
    "pitch": _Scale(0.5, 2, {"x-low": 0.8, "low": 0.9, "high": 1.1, "x-high": 1.25}, "st"),
    "range": _Scale(0, 3, {"x-low": 0.25, "low": 0.5, "high": 1.5, "x-high": 2}, "st"),
}


def break_seconds(tag: Tag) -> float:
    _check_names(tag, ("time", "strength"))
    strength = _STRENGTHS.get(_plain(tag.attributes.get("strength", "medium")))
    if strength is None:
        raise _refusal(tag, "strength", f"use one of {', '.join(_STRENGTHS)}")
    if "time" not in tag.attributes:
        return strength
    if match := _AMOUNT.fullmatch(_plain(tag.attributes["time"])):
        amount, unit = float(match[1] + match[2]), match[3]
        if amount == 0:
            return 0.0
        if unit in _SECONDS and 0 < amount / _SECONDS[unit] <= LONGEST_BREAK_S:
            return amount / _SECONDS[unit]
    raise _refusal(tag, "time", f"use 0 to {LONGEST_BREAK_S} s with its unit, as in 500ms or 1.5s")


def with_prosody(outer: Direction, tag: Tag) -> Direction:
    _check_names(tag, tuple(_SCALES), ignored=("contour", "duration"))
    changes: dict[str, Any] = {}
    for name, scale in _SCALES.items():
        if name not in tag.attributes:
            continue
        allowed = f"{scale.low:g} to {scale.high:g}"
        factor = _factor(_plain(tag.attributes[name]), scale)
        if factor is None:
            forms = ["120%", "+20%", *([f"+2{scale.unit}"] if scale.unit else []), *scale.keywords]
            raise _refusal(tag, name, f"use a factor from {allowed}, or {', '.join(forms)}")
        changes[name] = combined = round(getattr(outer, name) * factor, 9)
        if not scale.low <= combined <= scale.high:
            raise _refusal(tag, name, f"the {name} comes to {combined:g}; keep it from {allowed}")
    return replace(outer, **changes)


def _factor(value: str, scale: _Scale) -> float | None:
    if value in ("medium", "default"):
        return 1.0
    match = _AMOUNT.fullmatch(value)
    if not match:
        return scale.keywords.get(value)
    sign, amount, unit = match[1], float(match[1] + match[2]), match[3]
    if unit == "%":
        return amount / 100 + bool(sign)
    if scale.unit and unit == scale.unit.lower():
        amount = min(amount, 999)  # far out of range already; more would overflow
        return 10 ** (amount / 20) if unit == "db" else 2 ** (amount / 12)
    return amount if unit in ("", "x", "倍") and not sign else None


def _plain(value: str) -> str:
    return unicodedata.normalize("NFKC", value).lower().replace("−", "-")


def _check_names(tag: Tag, names: tuple[str, ...], ignored: tuple[str, ...] = ()) -> None:
    for name in tag.attributes:
        if name not in names + ignored:
            raise _refusal(tag, name, f"its attributes are {', '.join(names)}")


def _refusal(tag: Tag, name: str, remedy: str) -> TextError:
    return TextError(f"<{tag.name} {name}={tag.attributes[name][:40]!r}>: {remedy}")
