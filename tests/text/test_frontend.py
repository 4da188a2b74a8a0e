import json
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.text.accent import write_notation
from hayakoe_wyoming.text.frontend import FrontEnd
from hayakoe_wyoming.text.kana import PHONES
from hayakoe_wyoming.text.segment import Pronounced
from hayakoe_wyoming.text.utterance import PUNCTUATION
from tests.text.speech import kana, notation, phones, tones

RECORDED = Path(__file__).parents[1] / "data" / "readings" / "upstream.jsonl"
SYMBOLS = PUNCTUATION.union(*PHONES.values())
FRAGMENTS = [
    *"0127:/-~.,%℃¥ ()「」、。!?ーッっャァヮゝ々鮃嗤们ンクフュ月日時分強あのはAmh_'",
    *["12:30", "2027-01-02", "kWh", "です", "開いて", "Wi-Fi", "http://", "PM", "デェ", "ヴャ"],
]
TEXTS = st.text(st.characters(exclude_categories=())) | st.lists(
    st.sampled_from(FRAGMENTS), max_size=30
).map("".join)
analyse = FrontEnd().analyse


def check(utterance, max_phones):
    assert len(phones(utterance)) <= max_phones
    for word in utterance.words:
        assert word.surface == unicodedata.normalize("NFKC", word.surface)
        assert re.fullmatch(r"\S+", word.surface)
        assert len(word.phones) == len(word.tones) > 0
        assert SYMBOLS.issuperset(word.phones)
    labelled = [re.search(r"-(\w+)\+", label)[1] for label in utterance.labels]
    spoken = [phone.lower().replace("cl", "q") for phone in labelled if phone not in ("sil", "pau")]
    assert spoken == [phone.lower() for phone in phones(utterance) if phone not in PUNCTUATION]


@pytest.mark.parametrize("line", RECORDED.read_text("utf-8").splitlines())
def test_words_phones_and_tones_are_upstreams(line):
    case = json.loads(line)
    (utterance,) = analyse([case["text"]])
    assert [word.surface for word in utterance.words] == case["words"].split()
    assert phones(utterance) == case["phones"].split()
    assert "".join(map(str, tones(utterance))) == case["tones"]


@settings(
    derandomize=True,
    max_examples=500,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(text=TEXTS, max_phones=st.sampled_from([8, 400]))
def test_any_text_lines_up_quietly_and_survives_the_notation(capfd, text, max_phones):
    for utterance in analyse([text], max_phones):
        check(utterance, max_phones)
        (again,) = analyse([Pronounced("", write_notation(utterance))])
        assert (phones(again), tones(again)) == (phones(utterance), tones(utterance))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("text", ["", " ", "。", "!?", "ー", "😊", "(^_^)", "\ud800"])
def test_nothing_to_say(text):
    assert analyse([text]) == []


@pytest.mark.parametrize(
    ("unit", "count", "moras"),
    [("あ", 400, 1), ("カ", 3000, 1), ("今日は晴れです。", 1250, 7), ("1", 5000, 2)],
)
def test_long_text_is_spoken_whole(unit, count, moras):
    utterances = analyse([unit * count])
    for utterance in utterances:
        check(utterance, 400)
    assert sum(len(phrase.moras) for u in utterances for phrase in u.phrases) == count * moras


def test_a_long_sentence_is_cut_at_a_comma():
    first, second = analyse(["玄関の鍵を閉めて、寝室の電気を消しました。"], max_phones=40)
    assert (first.kana, second.kana[:4]) == ("ゲンカンノカギヲシメテ,", "シンシツ")


def test_threads_get_the_same_result():
    texts = [f"{n}:05のLiving Roomは{n}.5℃、猫が嗤っています。" for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: analyse([text]), texts)) == [analyse([t]) for t in texts]


def test_the_stand_in_noun_is_still_a_word():
    assert kana("鮃と", Pronounced("鯛", "たい"), "と鮃") == "ヒラメトタイトヒラメ"


def test_notation_and_phrases():
    (utterance,) = analyse(["今日は「雨」です。"])
    assert write_notation(utterance) == "キョ'ーワ「ア'メ」デ'ス。"
    first = utterance.phrases[0]
    assert (first.moras, first.tones) == (("キョ", "ー", "ワ"), (1, 0, 0))


@pytest.mark.parametrize(
    ("given_as", "spoken"),
    [("は'し", "ハ'シガ"), ("ハシ’", "ハシ'ガ"), ("ﾊｼ", "ハシガ"), ("ハ'_シ/ハシ", "ハ'シ/ハシガ")],
)
def test_a_pronunciation_takes_its_particle_along(given_as, spoken):
    assert notation(Pronounced("橋", given_as), "が") == spoken


@pytest.mark.parametrize("bad", ["", "hashi", "橋", "'ハシ", "ハ'シ'", "、"])
def test_a_bad_pronunciation_is_refused(bad):
    with pytest.raises(TextError, match="pronunciation"):
        analyse([Pronounced("橋", bad)])
