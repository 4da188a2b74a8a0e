"""Addresses, versions, phone numbers and codes: digits that are names, not amounts."""

import re

from hayakoe_wyoming.text.readings.rule import Match, Rule, follows, precedes, rule, spelled

_URL_CHARACTER = r"[\w./:@%+~#?&=!$*;,-]"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_CODE_NAME = (
    r"(?:(?:暗証|電話|郵便|認証|確認|追跡|伝票|注文|予約|会員|口座|問い?合わ?せ|シリアル|製造|携帯)番号"
    r"|コード|パスワード|パスキー|ピン|内線|下\d桁|末尾|\b(?i:pin|tel|fax|otp|id|code))"
)
_COUNTED = r"[.,]\d|[%°桁文個件本回分秒時日年円種点度]|メートル|センチ|c?m\b"


def _url(match: Match) -> str:
    """Only the site is spoken: nobody can take down a path by ear."""
    site = re.split("[/?#]", match[1])[0].rpartition("@")[2]
    return f" {site.removeprefix('www.')} "


def _dotted(numbers: str, dot: str) -> str:
    text = dot.join(spelled(n) if re.match(r"0\d", n) else n for n in numbers.split("."))
    return re.sub("点(?=[0-9]{2})", "テン", text)  # or 3.12 would be read as a decimal


def _ip_address(match: Match) -> str:
    port = f"、ポート{match['port']}" if match["port"] else ""
    prefix = f"スラッシュ{match['prefix']}" if match["prefix"] else ""
    return _dotted(match["address"], "ドット") + port + prefix


def grouped_digits(text: str) -> str:
    """Digits one by one, with a pause for whatever parts them."""
    return "、".join(spelled(group) for group in re.findall("[0-9A-Za-z]+", text))


def _phone(match: Match) -> str:
    return "プラス" * match[0].startswith("+") + grouped_digits(match[0])


def _code(match: Match) -> str:
    is_code = follows(match, rf"(?a){_CODE_NAME} ?[はがを:]?[、 「]*$")
    return grouped_digits(match[0]) if is_code and not precedes(match, _COUNTED) else match[0]


# These go first: they hold what would pass for dates and times.
ADDRESS_RULES: tuple[Rule, ...] = (
    rule(rf"(?i)(?<![a-z])[a-z]{{2,8}}://({_URL_CHARACTER}*[\w/])", _url),
    rule(rf"\b(www\.{_URL_CHARACTER}*[\w/])", _url),
    rule(r"(?<=\w)@(?=[\w-]{1,63}\.[A-Za-z])", "アットマーク"),
    rule(r"(?i)\b[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}\b", lambda match: grouped_digits(match[0])),
    rule(
        r"(?i)(?<![\w.])(?:v|ver\.? ?|version ?|(?<=バージョン) ?)(\d++(?:\.\d++)++)",
        lambda m: "バージョン" * (not follows(m, "バージョン[はが:]?$")) + _dotted(m[1], "点"),
    ),
    rule(
        rf"(?<![\d.])(?P<address>{_OCTET}(?:\.{_OCTET}){{3}})(?!\.?\d)"
        r"(?::(?P<port>\d+))?(?:/(?P<prefix>\d+))?",
        _ip_address,
    ),
    rule(r"(\.[a-z]{2,8}|localhost):(\d{2,5})\b", r"\1、ポート\2"),
    rule(r"(?<=\d)[ー―](?=\d)", "-"),
)

NUMBER_RULES: tuple[Rule, ...] = (
    rule(r"(?<![\d.])\d++(?:\.\d++){2,}+", lambda match: _dotted(match[0], "点")),
    rule(
        r"(?<![\d.])\d++\.[1-9]\d*+",
        lambda m: _dotted(m[0], "点") if follows(m, "(バージョン|OS)[はがを:]$|OS$") else m[0],
    ),
    rule(r"〒 ?(\d{3})-?(\d{4})", lambda m: "〒" + grouped_digits(f"{m[1]}-{m[2]}")),
    rule(r"(郵便番号[は:]? ?)?〒", lambda match: match[1] or "郵便番号"),
    rule(r"(?<![\d.])\d[\d-]{2,}+", _code),
    rule(r"\+\d{1,3}(?:[ -]\(?\d{1,4}\)?){2,4}(?<=\d{3})(?!\d)|\+\d{10,14}(?!\d)", _phone),
    rule(r"(?<![\d.])\(?0\d{1,4}(?:[-( ]|\) ?)\d{1,4}[-) ]\d{3,4}(?!\d)", _phone),
    rule(
        r"(?<![\d.])(0[5789]0)(\d{4})(\d{4})(?!\d)", lambda m: grouped_digits(m.expand(r"\1 \2 \3"))
    ),
    rule(r"(?<![\d.-])\d{3,4}(?:-\d{4}){2,3}(?!\d)", _phone),
    rule(r"(?<![\d.,-])(?!\d00-\d\d00)\d{3}-\d{4}(?![\d.A-Za-z%円年])", _phone),
    rule(r"(?<![\d.,])0+(?=\d\d?(?:[年月日時分秒件個回度%階]|°))", ""),
    rule(
        r"(?<![\d.,:])(?<!\d[eE][-+])0\d++(?![.:]\d)|(?<![\d.])\d{17,}+",
        lambda match: spelled(match[0]),
    ),
)
