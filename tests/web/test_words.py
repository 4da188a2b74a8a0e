from concurrent.futures import ThreadPoolExecutor

import pytest

from hayakoe_wyoming.text.dictionary import Entry
from tests.web.site import refusal


def listed(site):
    return {
        word["surface"]: word["reading"] for word in site.http.get("/api/words").json()["words"]
    }


def notation(site, text):
    return [one["notation"] for one in site.post("/api/reading", text=text).json()["sentences"]]


def test_edits_keep_comments_and_what_was_typed_meanwhile(quiet_site):
    site, path = quiet_site, quiet_site.engine.setup.dictionary_path
    site.post("/api/words", surface="納戸", reading="なんど")
    path.write_text(f"# 家族\n{path.read_text()}- {{surface: 陽葵, reading: ひまり}}  # 長女\n")
    site.post("/api/words", surface="納戸部屋", reading="なんどべや", accent=0, replaces="納戸")
    assert listed(site) == {"納戸部屋": "なんどべや", "陽葵": "ひまり"}
    site.http.delete("/api/words", params={"surface": "納戸部屋"})
    assert path.read_text() == "# 家族\n- {surface: 陽葵, reading: ひまり}  # 長女\n"
    assert "has no word" in refusal(site.http.delete("/api/words", params={"surface": "納戸"}))[1]


def test_saves_at_the_same_time_all_land(quiet_site):
    words = {f"部屋{number}": "へや" for number in range(12)}
    with ThreadPoolExecutor(12) as pool:
        for surface, reading in words.items():
            pool.submit(quiet_site.post, "/api/words", surface=surface, reading=reading)
    assert listed(quiet_site) == words


def test_a_broken_file_is_reported_and_left_alone(quiet_site):
    path = quiet_site.engine.setup.dictionary_path
    path.write_text("- {surface: 納戸\n")
    assert "not valid YAML" in quiet_site.http.get("/api/words").json()["problems"][0]
    response = quiet_site.post("/api/words", surface="陽葵", reading="ひまり")
    assert "nothing was saved" in refusal(response)[1]
    assert path.read_text() == "- {surface: 納戸\n"


@pytest.mark.parametrize(
    ("surface", "reading", "accents", "saved"),
    [
        ("陽葵", "ひまり", [2], ("ヒマリ", 2)),
        ("陽葵", "ひまり", [0], ("ヒマリ", 0)),
        ("陽葵", "ﾋ'ﾏﾘ", [3], ("ヒマリ", 3)),
        ("山田陽葵", "やまだ　ひまり", [0, 1], ("ヤマダ/ヒ'マリ", None)),
        ("<b>R&D*</b>", "あーるでぃー", [4], ("アールディー", 4)),
    ],
)
def test_the_preview_sounds_as_the_saved_word_does(quiet_site, surface, reading, accents, saved):
    site = quiet_site
    word = site.post("/api/words/preview", surface=surface, reading=reading, accents=accents).json()
    before = notation(site, word["markup"] + "です。")
    assert ((word["reading"], word["accent"]), word["saved"], listed(site)) == (saved, None, {})
    site.post("/api/words", **word)
    assert notation(site, surface + "です。") == before
    again = site.post("/api/words/preview", surface=surface, reading="あ").json()
    assert again["saved"]["reading"] == saved[0]


def test_an_accent_is_suggested(site):
    word = site.post("/api/words/preview", surface="TV", reading="てれび").json()
    assert word["phrases"][0]["tones"] == [1, 0, 0]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"reading": "納戸"}, "takes kana"),
        ({"reading": None}, "`reading`, as a string"),
        ({"surface": "納\n戸"}, "one line"),
        ({"accent": "1"}, "whole number from 0 to 3"),
        ({"accents": [4]}, "from 0 to its phrase's length"),
        ({"accents": [1, 1]}, "one for each phrase"),
    ],
)
def test_a_bad_word_is_explained(site, fields, cause):
    response = site.post("/api/words/preview", **{"surface": "納戸", "reading": "なんど"} | fields)
    assert cause in refusal(response)[1]


def test_a_word_from_the_settings_cannot_be_shadowed(make_site):
    site = make_site(voices=["open-jtalk-mei"], words=[Entry("納戸", "なんど")])
    assert site.http.get("/api/words").json()["words"][0]["is_editable"] is False
    assert site.post("/api/words", surface="納戸", reading="のうど").status_code == 409


def test_an_export_can_be_imported(quiet_site):
    site = quiet_site
    site.post("/api/words", surface="陽葵", reading="ヒマリ", accent=2)
    export = site.http.get("/api/words/export").content
    site.http.delete("/api/words", params={"surface": "陽葵"})
    answer = site.http.post("/api/words/import", content=export + b" " * (2 << 20)).json()
    assert answer == {"imported": 1, "problems": []}
    assert notation(site, "陽葵です") == ["ヒマ'リデス"]
    assert "not JSON" in refusal(site.http.post("/api/words/import", content=b"a,b"))[1]
