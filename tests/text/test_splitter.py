import pytest

from hayakoe_wyoming.text.segment import Joint
from tests.text.segmenting import segments, sentences, words


@pytest.mark.parametrize(
    "expected",
    [
        ["おはよう。", "晴れです！", "行きますか？", "はい"],
        ["本当!?", "すごい！！", "え‼", "うん｡", "そう"],
        ["晴れです．", "気温は２３．５度です．", "以上.", "3時です"],
        ["「はい。そうです。」と言った。", "次です。"],
        ["『「行く！」と言った。』", "彼は去った。"],
        ["「はい。」", "「いいえ。」"],
        ["明日（雨です。傘を。）は休みです。"],
        ['彼は"はい。そうです。"と言った。', "次。"],
        ["すごい！と思った。", "本当？って聞いた。", "晴れ！", "とても暑い。"],
        ["えっと…そうですね……。", "まあ...いいか。"],
        ["――はい、止めます。"],
        ["v1.2.3を192.168.0.1に入れ、資料.pdfを開く。"],
        ["手順:1. 開く。", "2. 閉じる。"],
        ["https://example.com/a?B=1!C を見て。", "example.com/?q=1 も。"],
        ["これは https://example.com!", "次です"],
        ["a != b です。"],
        ["OK!", "iPhoneです。", "”はい”と言った。"],
        ['24"の画面です。', '32"もあります。'],
        ["「こんにちは。", "晴れです。", "明日は雨です。"],
        ["残念:( また明日。", "「はい。」と言った。"],
        ["案1)は晴れ。", "案2)は雨。"],
    ],
)
def test_japanese_is_split_and_otherwise_unchanged(expected):
    assert sentences("".join(expected)) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["Hello.", "How are you?", "Fine!"],
        ["Dr. Smith and J. Doe of Acme Inc. come at 3.30 p.m. today.", "Be ready."],
        ["It is 23.", "See No. 5, e.g. the U.S. one."],
        ["It draws 5 W.", "3 lights are on."],
        ['"Stop!" he said.', '"Why?"', "Nobody knew."],
        ["Wait... what?", "It isn't.", "OK"],
    ],
)
def test_english(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\x85", "\u2028"])
def test_a_line_end_closes_a_sentence_and_a_blank_line_a_paragraph(line_end):
    found = segments(" 一\n二。 \n \n\u3000三\n".replace("\n", line_end))
    assert words(found) == ["一", "二。", "三"]
    assert [each.joint for each in found] == [Joint.SENTENCE, Joint.SENTENCE, Joint.PARAGRAPH]


@pytest.mark.parametrize(
    "text", ["", " \n\n", "。。！？", "「」", "……", "😊\n***", "ーーー", "\0\ud800"]
)
def test_nothing_speakable_gives_nothing(text):
    assert segments(text) == []


def test_stray_marks_do_not_begin_a_sentence():
    assert sentences("はい。。。」！次です。") == ["はい。", "次です。"]


def test_a_long_quotation_is_spoken_sentence_by_sentence_and_keeps_its_end():
    sentence = "今日はとても良い天気です。"
    assert sentences(f"「{sentence * 8}」と言った。") == [
        f"「{sentence}",
        *[sentence] * 6,
        f"{sentence}」と言った。",
    ]


def test_120_characters_stay_whole():
    sentence = "今日は晴れて、" * 17 + "。"
    assert len(sentence) == 120
    assert sentences(f"{sentence}{sentence[:-1]}あ  \n") == [sentence, sentence[:-1] + "あ"]


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("あ" * 80 + "、", "今日は良い天気" * 8),
        ("あ" * 110 + "は", "1,234,567.89円です"),
        ("あ" * 110 + "は", "SwitchBotHubMiniです"),
        ("あ" * 112 + "の", "エアーコンディショナー"),
        ("あ" * 119, "きゃあ"),
        ("あ" * 116, "12345個です"),
        ("あ" * 120, "あ" * 100),
        ("はい、" + "今日は晴れ" * 23, "今日は晴れ"),
    ],
)
def test_a_run_on_is_cut_at_the_best_boundary(first, rest):
    found = segments(first + rest)
    assert words(found) == [first, rest]
    assert found[1].joint is Joint.INLINE


def test_an_english_run_on_is_cut_between_words():
    text = "the quick brown fox jumps over 1,000 lazy dogs " * 10
    pieces = sentences(text)
    assert " ".join(pieces) == text.strip()
    assert max(map(len, pieces)) <= 120


def test_a_long_address_is_not_cut():
    address = "https://example.com/" + "a,b?C/" * 50
    assert sentences(f"詳細は {address} です。") == ["詳細は", address, "です。"]


KEEP = frozenset({"Yahoo!", "モーニング娘。", "C#", "a_b*c", "*NSYNC", "1. FC", "&", "<", "🔔"})


@pytest.mark.parametrize(
    "text",
    [
        "Yahoo!ニュースです。",
        "Ｙａｈｏｏ！ニュースです。",
        "モーニング娘。の曲です。",
        "ﾓｰﾆﾝｸﾞ娘｡の曲です。",
        "a_b*cとa_b*cとC#",
        "*NSYNCの曲",
        "1. FCの試合",
        "🔔",
    ],
)
def test_dictionary_words_are_neither_split_nor_stripped(text):
    assert sentences(text, KEEP) == [text]


def test_markup_and_marks_still_work_around_dictionary_words():
    text = "**Yahoo!**と<b>a_b*c</b>&amp;娘。次!Yahoo"
    assert sentences(text, KEEP) == ["Yahoo!とa_b*c&娘。", "次!", "Yahoo"]


def test_a_run_on_is_not_cut_inside_a_dictionary_word():
    word = "君の名は希望"
    assert sentences("あ" * 115 + word + "です", frozenset({word}))[1] == word + "です"
