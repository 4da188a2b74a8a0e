"""Streaming: when segments come out, and that chunking never changes them."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.segmenter import Segmenter
from tests.text.segmenting import in_chunks, sentences, words

KEEP = frozenset({"Yahoo!", "娘。です", "a_b*c", "ｸﾞ!", "<あ", "&"})
FRAGMENTS = [
    *"。.．!?！…、,「」（）()\"'[]<>&;*_~`#|-:/\\= \n\r\0\ud800aB1とあ漢",
    *[
        "**",
        "```",
        "](",
        "![",
        "1. ",
        "- ",
        "[x] ",
        "---",
        "Dr",
        "https://",
        "&amp;",
        "<!--",
        "-->",
    ],
    *["<b>", "<p>", "<td>", "<break/>", "<a href=", '<prosody rate="1.1">', "</prosody>", "<rt>"],
    *['<phoneme ph="ア">亜</phoneme>', "</rt>", "Yahoo", "娘", "です", "a_b", "グ", "あ" * 55],
]
TEXTS = st.lists(
    st.sampled_from(FRAGMENTS) | st.text(st.characters(exclude_categories=()), max_size=3),
    max_size=60,
).map("".join)
SEEDED = settings(derandomize=True, max_examples=400, deadline=None, database=None)


def outcome(chunks):
    try:
        return in_chunks(chunks, KEEP)
    except TextError as error:
        return str(error)


@SEEDED
@given(TEXTS, st.integers(2, 9))
def test_chunking_does_not_change_the_segments(text, size):
    chunks = [text[start : start + size] for start in range(0, len(text), size)]
    assert outcome([text]) == outcome(text) == outcome(chunks)


@SEEDED
@given(st.text("。.!?「」（）\"'*_~`#|-[] \nとあ漢", max_size=300), st.booleans())
def test_no_word_is_lost_or_repeated(text, impatient):
    segmenter, found = Segmenter(), []
    for char in text:
        found += segmenter.feed(char)
        if impatient:
            found += segmenter.release()
            assert not segmenter.holding
    spoken = words(found + segmenter.finish())
    assert all(each == each.strip() and any(map(str.isalpha, each)) for each in spoken)
    assert list(filter(str.isalpha, "".join(spoken))) == list(filter(str.isalpha, text))


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("はい。", "はい。"),
        ("はい｡", "はい｡"),
        ("はい\r", "はい"),
        ("「はい！\n", "「はい！"),
        ("「はい」です。", "「はい」です。"),
        ("**はい。", "はい。"),
        ("*はい。", "はい。"),
        ("`はい。", "はい。"),
        ("縦*横。", "縦*横。"),
        ("a<b\n", "a<b"),
        ("a<b かつ。", "a<b かつ。"),
        ("- はい。", "はい。"),
        ("# はい。", "はい。"),
        ("| はい。", "はい。"),
        ("```\nはい。", "はい。"),
        ('<speak><prosody rate="2">はい。', "はい。"),
        ("<s>はい</s>", "はい"),
        ("Hello! ", "Hello!"),
    ],
)
def test_a_finished_sentence_comes_out_at_once(text, spoken):
    segmenter = Segmenter(KEEP)
    assert words(segmenter.feed(text)) == [spoken]
    assert not segmenter.holding


@pytest.mark.parametrize(
    ("text", "released", "more", "rest"),
    [
        ("本当!", ["本当!"], "?」次。", ["次。"]),
        ("**本当？**", ["本当？"], "", []),
        ("Hello.", ["Hello."], " Bye.", ["Bye."]),
        ("Hello. ", ["Hello."], "", []),
        ("「はい。」", ["「はい。」"], "と言った。", ["と言った。"]),
        ("「はい。", ["「はい。"], "」", []),
        (
            "「一。二。気温は23.",
            ["「一。", "二。"],
            "5度。」と言った。",
            ["気温は23.5度。」と言った。"],
        ),
        ('はい！<break time="1', ["はい！"], 's"/>次', ["次"]),
        ('[はい。<break time="1', ["[はい。"], 's"/>次', ["次"]),
        ("うちの娘。", ["うちの娘。"], "次", ["次"]),
    ],
)
def test_release_hands_over_what_only_waits_for_look_ahead(text, released, more, rest):
    segmenter = Segmenter(KEEP)
    assert segmenter.feed(text) == []
    assert segmenter.holding
    assert words(segmenter.release()) == released
    assert not segmenter.holding
    assert words(segmenter.feed(more) + segmenter.finish()) == rest


@pytest.mark.parametrize(
    "text",
    [
        "",
        "今日は",
        "気温は23.",
        "1.",
        "「居間」",
        "Yahoo!",
        "見て https://a.",
        "[a](/b?",
        '<sub alias="あ！',
    ],
)
def test_an_unfinished_sentence_is_not_released(text):
    segmenter = Segmenter(KEEP)
    assert segmenter.feed(text) == []
    assert not segmenter.holding
    assert segmenter.release() == []


@pytest.mark.parametrize("opener", ["「", "(", '"', "["])
def test_a_stray_bracket_delays_speech_only_briefly(opener):
    sentence, segmenter = "今日は晴れです。", Segmenter()
    assert len(segmenter.feed(opener + sentence * 11)) == 10
    segmenter.feed(sentence * 20)
    assert words(segmenter.feed(sentence)) == [sentence]


@pytest.mark.parametrize(
    "unit", [*"1「(*<[`_!. |#あ\n", "](", "<b ", "<br>", "&a", "(。", "https://"]
)
def test_long_runs_leave_the_buffers_small(unit):
    segmenter = Segmenter()
    segmenter.feed("あ" + unit * (20_000 // len(unit)))
    assert len(pickle.dumps(segmenter)) < 60_000
    assert words(segmenter.feed("\n終わり。"))[-1] == "終わり。"


def test_long_prose_is_spoken_whole():
    text = "今日は天気が良いので、公園まで歩いて行きました" * 450
    pieces = sentences(text)
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= 120
