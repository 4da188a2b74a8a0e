import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from hayakoe_wyoming.errors import DictionaryError
from hayakoe_wyoming.text.dictionary import Entry, UserDictionary, editing
from hayakoe_wyoming.text.dictionary.editing import delete_word, replace_word, save_words
from hayakoe_wyoming.text.dictionary.voicevox import export_words, import_words
from hayakoe_wyoming.text.frontend import FrontEnd
from tests.text.speech import kana, notation

COMMENTED = """\
# family
- surface: 東  # next door
  # not ひがし
  reading: あずま
- {surface: "C# #1", reading: しー}  # flow

- surface: 壊れ
  reading: broken
# the end"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "dictionary.yaml"


def words(*entries):
    return UserDictionary(words=entries)


@pytest.mark.parametrize(
    ("surface", "text", "reading"),
    [
        ("℃", "-3°Cです", "マイナスサンホゲデス"),
        ("Wi-Fi", "ＷＩ－ＦＩです", "ホゲデス"),
        ("12:30", "12:30です", "ホゲデス"),
        ("🔔", "🔔です", "ホゲデス"),
        ("風量", "風量です", "ホゲデス"),
        ("Living Room", "living  roomです", "ホゲデス"),
        ("AI", "AIとMAIL", "ホゲトメール"),
        ("US", "USとusb", "ホゲトユーエスビー"),
        ("10", "10と100と10.5", "ホゲトヒャクトジュッテンゴ"),
        ("東", "東さんは東京", "ホゲサンワトーキョー"),
    ],
)
def test_a_word_beats_the_rules_but_not_inside_another(surface, text, reading):
    assert kana(text, dictionary=words(Entry(surface, "ほげ"))) == reading


def test_priority_then_length_settles_overlaps():
    short, long = Entry("山田", "あ"), Entry("山田家", "い")
    assert kana("山田家", dictionary=words(short, long)) == "イ"
    assert kana("山田家", dictionary=words(Entry("山田", "あ", priority=6), long))[0] == "ア"
    assert kana("東京", dictionary=words(Entry("東", "あ", priority=10)))[0] == "ア"


@pytest.mark.parametrize("before", ["", "寝室", "お", "3"])
@pytest.mark.parametrize("after", ["が", "の", "さん", "センサー"])
@pytest.mark.parametrize(("accent", "spoken"), [(1, "ポ'チタ"), (2, "ポチ'タ"), (3, "ポチタ'")])
def test_the_given_accent_is_spoken(before, after, accent, spoken):
    dictionary = words(Entry("犬太", "ぽちた", accent))
    assert re.search(f"(^|/){spoken}", notation(f"{before}犬太{after}", dictionary=dictionary))


def test_the_next_noun_keeps_its_own_accent():
    assert (
        notation("犬太センサー", dictionary=words(Entry("犬太", "ぽちた", 1)))
        == "ポ'チタ/セ'ンサー"
    )


def test_the_labels_carry_the_accent():
    (utterance,) = FrontEnd(words(Entry("犬太", "ぽちた", 2))).analyse(["犬太が"])
    assert "/F:4_2#" in utterance.labels[1]
    assert notation("犬太が", dictionary=words(Entry("犬太", "ぽちた", 0))) == "ポチタガ"


@pytest.mark.parametrize(
    "fields",
    [
        *[("", "あ"), ("a", ""), ("a", "漢"), ("a", "ーあ"), ("a\n", "あ")],
        *[("a", "あ", 2), ("a", "あ'", 1), ("a", "あ", True), ("a", "あ", 0, 11)],
    ],
)
def test_a_bad_entry_is_refused(fields):
    with pytest.raises(DictionaryError):
        Entry(*fields)


def test_the_file_is_followed(path):
    dictionary = UserDictionary(path)
    assert dictionary.entries() == []
    path.write_text("- {surface: NO, reading: あ}", "utf-8")
    surfaces = dictionary.surfaces()
    assert surfaces == {"NO"}
    assert dictionary.surfaces() is surfaces
    path.write_text("- {surface: NO, reading: い}", "utf-8")
    assert kana("NO", dictionary=dictionary) == "イ"
    dictionary.add(Entry("ＮＯ", "う", priority=0))
    assert kana("NO", dictionary=dictionary) == "ウ"


def test_a_bad_entry_is_reported_once_and_the_rest_work(path, caplog):
    path.write_text(COMMENTED, "utf-8-sig")
    dictionary = UserDictionary(path)
    assert kana("東", dictionary=dictionary) == "アズマ"
    (problem,) = dictionary.problems()
    assert problem.startswith("dictionary.yaml line 7: the reading of '壊れ'")
    assert caplog.messages == [problem]


@pytest.mark.parametrize(
    "broken", [b"- surface: [", b"a: b", b"[" * 100_000, "- 東".encode("cp932"), b"\0", b"- *a"]
)
def test_a_broken_file_keeps_the_last_words_and_is_never_overwritten(path, broken):
    save_words(path, [Entry("東", "あずま")])
    dictionary = UserDictionary(path)
    assert dictionary.problems() == []
    path.write_bytes(broken)
    assert kana("東", dictionary=dictionary) == "アズマ"
    assert len(dictionary.problems()) == 1
    with pytest.raises(DictionaryError, match="nothing was saved"):
        save_words(path, [Entry("西", "にし")])
    assert path.read_bytes() == broken


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_edits_keep_comments_and_faulty_entries(path, newline):
    path.write_text(COMMENTED, "utf-8", newline=newline)
    replace_word(path, "東", Entry("東野", "とうの", 1))
    delete_word(path, "C# #1")
    save_words(path, [Entry("007", "ぼんど", priority=9)])
    assert path.read_bytes().decode().split(newline) == [
        *["# family", "# next door", "# not ひがし"],
        *["- surface: 東野", "  reading: とうの", "  accent: 1", "# flow", ""],
        *["- surface: 壊れ", "  reading: broken", "# the end"],
        *["- surface: '007'", "  reading: ぼんど", "  priority: 9", ""],
    ]


@pytest.mark.parametrize("text", ["[]\n", "---\n", "  -\n    surface: 西\n    reading: さい\n"])
def test_other_layouts_can_be_edited(path, text):
    path.write_text(text, "utf-8")
    save_words(path, [Entry("西", "にし")])
    assert UserDictionary(path).entries() == [Entry("西", "にし")]


def test_edits_that_cannot_be_made_change_nothing(path):
    text = "[{surface: a, reading: あ}, {surface: b, reading: い}]"
    path.write_text(text, "utf-8")
    with pytest.raises(DictionaryError, match="cannot be edited safely"):
        delete_word(path, "a")
    with pytest.raises(DictionaryError, match="has no word 'c'"):
        delete_word(path, "c")
    assert path.read_text("utf-8") == text


def test_an_edit_made_during_a_save_is_kept(path, monkeypatch):
    write = editing._write

    def interrupted(*args, **kwargs):
        write(*args, **kwargs)
        path.write_text("- {surface: a, reading: あ}\n", "utf-8")

    monkeypatch.setattr(editing, "_write", interrupted)
    save_words(path, [Entry("b", "い")])
    assert UserDictionary(path).surfaces() == {"a", "b"}


def test_saves_from_many_threads_are_all_kept(path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: save_words(path, [Entry(f"w{n}", "あ")]), range(8)))
    assert len(UserDictionary(path).entries()) == 8


def test_import_and_export(path, tmp_path):
    export = {
        "1": {"surface": "ＮＡＳ", "pronunciation": "ナス", "accent_type": 1, "priority": 7},
        "2": {"surface": "新田真", "pronunciation": ["アラタ", "マコト"], "accent_type": [1, 0]},
        "3": {"surface": "変", "pronunciation": "ヘン", "accent_type": 5},
    }
    imported = import_words(path, json.dumps(export).encode())
    entries = UserDictionary(path).entries()
    assert set(entries) == {Entry("NAS", "ナス", 1, 7), Entry("新田真", "ア'ラタ/マコト")}
    assert [problem[:7] for problem in imported.problems] == ["word 3:"]
    again = import_words(tmp_path / "other.yaml", export_words(entries).encode())
    assert Entry("NAS", "ナス", 1, 7) in again.entries


@pytest.mark.parametrize("export", [b"", b"[1]", b'{"a": 1}', b"\xff\xfe\xfd", b"[" * 100_000])
def test_other_files_are_not_imported(path, export):
    with pytest.raises(DictionaryError, match="JSON"):
        import_words(path, export)
    assert not path.exists()
