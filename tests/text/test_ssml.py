import pytest

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.segment import Direction, Interpreted, Joint, Pronounced, Segment
from tests.text.segmenting import in_chunks, segments, sentences, words


def test_a_whole_document():
    text = """<?xml version="1.0" encoding="UTF-8"?>
        <speak version="1.1"
               xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="ja-JP">
          <p><s>一つ</s><s><emphasis level="strong">二つ</emphasis><mark name="a"/></s></p>
          <p><amazon:effect name="whispered"><![CDATA[a<b>]]></amazon:effect></p>
        </speak>"""
    assert segments(text) == [
        Segment(("一つ",)),
        Segment(("二つ",)),
        Segment(("a<b>",), Joint.PARAGRAPH),
    ]


@pytest.mark.parametrize(
    ("tag", "seconds"),
    [
        ('<break time="500ms"/>', 0.5),
        ("<break time='1.5s' />", 1.5),
        ("<break time=2s/>", 2),
        ("<BREAK TIME = “1 s”></BREAK>", 1),
        ("<break time=‘.5s’>", 0.5),
        ("＜break\u3000time＝”２秒”／＞", 2),
        ('<break time="0"/>', 0),
        ('<break time="10s" strength="weak"/>', 10),
        ('<break strength="none"/>', 0),
        ('<break strength="x-strong"/>', 1.2),
        ("<break/>", 0.4),
        ('<break time="100ms"/><break time="200ms"/>', 0.3),
    ],
)
def test_a_break_inside_a_sentence(tag, seconds):
    assert segments(f"前{tag}後") == [
        Segment(("前",)),
        Segment(("後",), Joint.INLINE, break_s=seconds),
    ]


def test_breaks_at_the_start_between_sentences_and_at_the_end():
    pause = '<break time="1s"/>'
    assert segments(f"{pause}一{pause}。{pause}\n\n😊{pause}二！{pause}三。{pause}\n") == [
        Segment(("一。",), break_s=1),
        Segment(("😊二！",), Joint.PARAGRAPH, break_s=3),
        Segment(("三。",), break_s=1),
        Segment((), break_s=1),
    ]
    assert segments(pause) == [Segment((), break_s=1)]


@pytest.mark.parametrize(
    ("name", "value", "factor"),
    [
        ("rate", "slow", 0.75),
        ("rate", "120%", 1.2),
        ("rate", "+20%", 1.2),
        ("rate", "−２０％", 0.8),
        ("rate", "4", 4),
        ("rate", "default", 1),
        ("volume", "silent", 0),
        ("volume", "-6dB", 0.501),
        ("pitch", "+12st", 2),
        ("pitch", "-12st", 0.5),
        ("pitch", "x-high", 1.25),
        ("range", "0%", 0),
    ],
)
def test_prosody_values(name, value, factor):
    (segment,) = segments(f'<prosody {name}="{value}">はい</prosody>')
    assert getattr(segment.direction, name) == pytest.approx(factor, abs=0.001)


def test_nested_prosody_multiplies_and_marks_stay_with_their_words():
    text = (
        '前、<prosody rate="2">速く<prosody rate="0.75" pitch="2">「高く</prosody>」</prosody>。後'
    )
    assert segments(text) == [
        Segment(("前、",)),
        Segment(("速く",), Joint.INLINE, Direction(rate=2)),
        Segment(("「高く」。",), Joint.INLINE, Direction(rate=1.5, pitch=2)),
        Segment(("後",)),
    ]


def test_markup_that_changes_nothing_does_not_cut():
    assert sentences('一<prosody rate="medium">二</prosody></voice>三') == ["一二三"]


def test_symbols_beside_a_change_are_not_lost():
    assert sentences('-<prosody rate="2">50</prosody>%。') == ["-50%。"]


def test_voices():
    text = (
        '<speak><voice name="a:Happy">一。<voice style="Sad">二。<voice name="b_*c*">三。</voice>'
        '</voice><prosody rate="2">四。</voice>五。<voice name="a"></speak>六。'
    )
    assert [each.direction for each in segments(text)] == [
        Direction(voice="a:Happy"),
        Direction(voice="a:Happy", style="Sad"),
        Direction(voice="b_*c*"),
        Direction(voice="a:Happy", rate=2),
        Direction(),
        Direction(),
    ]


def test_given_readings():
    text = (
        '<sub alias="エー&amp;ビー">A。B</sub>は'
        '<say-as interpret-as="date" format="md"> 1. 2 </say-as>'
        "の<phoneme alphabet='x-kana' ph='ハシ'/ア'メ'>橋！雨</phoneme>です。"
    )
    parts = (
        "エー&ビーは",
        Interpreted("1. 2", "date", "md"),
        "の",
        Pronounced("橋！雨", "ハシ'/ア'メ"),
    )
    assert segments(text) == [Segment((*parts, "です。"))]


def test_given_readings_count_towards_a_run_on_and_stay_whole():
    found = segments(f'<say-as interpret-as="digits">{"1" * 50}</say-as>' * 20)
    assert [part for each in found for part in each.parts] == [Interpreted("1" * 50, "digits")] * 20
    assert max(len(each.parts) for each in found) <= 3


def test_nesting_up_to_the_limit():
    assert words(segments("<prosody>" * 32 + "はい")) == ["はい"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<break time="11s"/>', "<break time='11s'>.*0 to 10 s"),
        ('<break time="-1s"/>', "<break time='-1s'>.*0 to 10 s"),
        ('<break time="500"/>', "'500'.*with its unit"),
        ('<break strength="huge"/>', "'huge'.*x-strong"),
        ('<break time="10s"/>' * 31, "over 300 s"),
        ('<break time="1s/>はい。', "not a whole tag"),
        ("<break 1s>", "not a whole tag"),
        ('<prosody rate="5">', "<prosody rate='5'>.*0.25 to 4"),
        ('<prosody rate="3"><prosody rate="2">', "rate='2'.*comes to 6.*0.25 to 4"),
        ('<prosody rate="nan">', "rate='nan'.*0.25 to 4"),
        ('<prosody volume="+99999dB">', "volume.*0 to 4"),
        ('<prosody pitch="200Hz">', "pitch='200Hz'.*0.5 to 2"),
        ('<prosody range="-200%">', "range.*0 to 3"),
        ('<prosody speed="2">', "speed.*rate, volume, pitch, range"),
        ("<prosody>" * 33, "more than 32 deep"),
        ("<phoneme>橋</phoneme>", "<phoneme> needs the attribute ph"),
        ('<sub alais="あ">亜</sub>', "<sub> needs the attribute alias"),
        ('<sub alias="あ">亜。続き。', "<sub> is never closed"),
        ('<sub alias="あ">' + "亜" * 121, "over 120 characters"),
        (f'<phoneme ph="{"ア" * 241}"/>', "over 240 characters"),
        (f'<voice name="{"a" * 2000}">', "<voice> is over 2000 characters"),
        ("<!--" + "a" * 2001, "over 2000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_markup_is_refused_with_its_cause(text, message):
    for chunks in ([text], text):
        with pytest.raises(TextError, match=message):
            in_chunks(chunks)
