import json
import re
from pathlib import Path

import pytest

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.segment import Interpreted
from hayakoe_wyoming.text.segmenter import Segmenter
from tests.text.speech import kana, sound

DATA = Path(__file__).parents[1] / "data" / "readings"


def alternatives(pattern):
    group = re.search(r"\(([^()]*)\)", pattern)
    if not group:
        return {pattern}
    head, tail = pattern[: group.start()], pattern[group.end() :]
    return {one for branch in group[1].split("|") for one in alternatives(head + branch + tail)}


@pytest.mark.parametrize("name", ["smart-home", "reported", "further"])
def test_labelled_texts_are_read_right(name):
    misses = []
    for line in (DATA / f"{name}.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        segmenter = Segmenter()
        segments = segmenter.feed(case["text"]) + segmenter.finish()
        reading = "".join(kana(*segment.parts) for segment in segments)
        if sound(reading) not in {sound(one) for r in case["readings"] for one in alternatives(r)}:
            misses.append((case["text"], reading))
    assert misses == []


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("25℃/18℃", "25度、18度"),
        ("5L/100km", "100キロメートルあたり5リットル"),
        ("3回/日", "1日あたり3回"),
        ("9-17時", "9時から17時"),
        ("タイマーを00:10:00にセット", "タイマーを10分にセット"),
        ("タイマーを7:30にセット", "タイマーを7時30分にセット"),
        ("1 day, 2:03:04", "1日と2時間3分4秒"),
        ("PT1H30M", "1時間30分"),
        ("2027-01-02T22:30:00+00:00", "協定世界時2027年1月2日22時30分"),
        ("2027-01-02 07:30-09:00", "2027年1月2日7時30分から9時"),
        ("Jan 5, 2027", "2027年1月5日"),
        ("10²", "10の2乗"),
        ("5 - 3 = 2", "5ひく3イコール2"),
        ("https://www.example.com/a?b=1を見て", "イグザンプルドットコムを見て"),
        ("はい(T_T)\\(^o^)/¯\\_(ツ)_/¯", "はい"),
        ("は\u200bい\x00\ud800", "はい"),
        ("か\u3099す", "がす"),
        ("ス〜パ〜", "スーパー"),
        ("太陽光と自然光の現在値", "タイヨーコーとシゼンコーのゲンザイチ"),
        ("非常灯と目覚まし", "ヒジョートーとメザマシ"),
        ("今ならお風呂に入れます", "今ならお風呂にはいれます"),
        ("お湯をお風呂に入れます", "お湯をお風呂にいれます"),
        ("正解は〇です", "正解はマルです"),
        ("1e-05", "1かける10のマイナス5乗"),
        ("3 in 1", "3イン1"),
        ("1、2", "いち、に"),
        ("3。5", "さん。ご"),
    ],
)
def test_reads_like_the_plain_spelling(text, same_as):
    assert sound(kana(text)) == sound(kana(same_as))


@pytest.mark.parametrize("word", ["안녕", "Привет", "ไทย", "们这", "Straße", "β", "xqzv", "龘"])
def test_no_word_is_dropped(word):
    assert len(kana(f"あ、{word}、あ")) > 2


@pytest.mark.parametrize(
    ("text", "kind", "form", "reading"),
    [
        ("NAS1", "characters", None, "エヌエーエスイチ"),
        ("ok", "spell-out", None, "オーケー"),
        ("１２０", "digits", None, "イチニーゼロ"),
        ("0120", "cardinal", None, "ヒャクニジュー"),
        ("-1,000", "number", None, "マイナスセン"),
        ("3", "ordinal", None, "サンバンメ"),
        ("1/2", "date", None, "イチガツフツカ"),
        ("1/2", "date", "dm", "ニガツツイタチ"),
        ("20300405", "date", "ymd", "ニセンサンジューネンシガツイツカ"),
        ("3:05 pm", "time", None, "ゴゴサンジゴフン"),
        ("3:05", "duration", None, "サンプンゴビョー"),
        ("3:05", "duration", "hm", "サンジカンゴフン"),
        ("117", "telephone", None, "イチイチナナ"),
        ("3/10", "fraction", None, "ジューブンノサン"),
    ],
)
def test_say_as(text, kind, form, reading):
    assert kana(Interpreted(text, kind, form)) == reading


def test_say_as_joins_the_counter_after_it():
    assert kana(Interpreted("003", "cardinal"), "本") == "サンボン"


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (Interpreted("1", "currency"), "characters, spell-out, digits"),
        (Interpreted("13/40", "date", "md"), "as date"),
        (Interpreted("1/2", "date", "xy"), "unknown date format"),
        (Interpreted("たくさん", "cardinal"), "as cardinal"),
    ],
)
def test_say_as_refuses_what_it_cannot_read(part, message):
    with pytest.raises(TextError, match=message):
        kana(part)
