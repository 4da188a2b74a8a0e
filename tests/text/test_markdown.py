import pytest

from hayakoe_wyoming.text.segment import Joint
from tests.text.segmenting import segments, sentences

MARKDOWN = {
    "**気温：**16度": "気温：16度",
    "室温は**23℃**です": "室温は23℃です",
    "これは*重要*で、_大切_です": "これは重要で、大切です",
    "***必須***で、__本当__で、~~嘘~~です": "必須で、本当で、嘘です",
    "**一つ。二つ。**三つ": "一つ。|二つ。|三つ",
    "*一つ。二つ。*": "一つ。|二つ。",
    "**CO2**800ppm、CO2**900**ppm": "CO2 800ppm、CO2 900ppm",
    "**3*4**は12": "3*4は12",
    "＊＊注意＊＊です": "注意です",
    "\ufeff## 今日の予定 ##": "今日の予定",
    "###1. 準備\n# C#": "1、準備|C#",
    "- 牛乳\n  * 3個の卵\n+ パン\n・米\n- -3度": "牛乳|3個の卵|パン|米|-3度",
    "1. 切る。\n2) 待つ\n３．入れる": "1、切る。|2、待つ|３、入れる",
    "**4. 見る**\n10. 3回": "4、見る|10、3回",
    "- [ ] 掃除\n- [x] 洗濯": "掃除|洗濯",
    "> 引用\n> > - 奥": "引用|奥",
    "上\n---\n* * *\n===\n下": "上|下",
    "| 部屋 | 温度 |\n|:--|--:|\n| 寝室 | **20度** |": "部屋、温度|寝室、20度",
    "|居間||-3度|": "居間、-3度",
    "部屋 | 温度\n--- | ---\n寝室 | 20度": "部屋、温度|寝室、20度",
    '[設定](https://example.com/a_(b)?c=1 "題")を見て': "設定を見て",
    "これは![猫](cat.png)と[**説明**](説明.md)です": "これは猫と説明です",
    "[はい。そう。](/a)です": "はい。|そう。|です",
    f"[{'あ' * 90}](https://example.com)": f"[{'あ' * 90}]",
    "<https://example.com>です": "https://example.comです",
    "`light.living_room`と``*a*<b>``と`閉じない": "light.living_roomと*a*<b>と閉じない",
    "```yaml\n# a: *b* <p>\n- c\n```\n**後**": "# a: *b* <p>|- c|後",
    "```設定\n*a*\n```\n*後*": "設定|*a*|後",
    "> ~~~\n> *a*\n> ~~~\n*後*": "*a*|後",
    "```同じ行```\n*後*": "同じ行|後",
    "\\*印\\*と1\\_2\\\n次": "*印*と1_2|次",
}
HTML = {
    "晴れです<br>洗濯<BR />できます。": "晴れです|洗濯|できます。",
    '<a href="/?a>b" target=_blank>設定</a>と<img src="a.png" alt="猫">': "設定と猫",
    "<ul><li>一</li><li><input type=checkbox checked data-a>二</li></ul>": "一|二",
    "<table><tr><th>寝室</th> <td>20度</td></tr><tr><td>居間</td></tr></table>": "寝室、20度|居間",
    "前<!-- 。\n<p> -->後": "前後",
    "<!-- 閉じない": "-- 閉じない",
    "<!DOCTYPE html><style>p > a {}</style><script>a<b</script>本文": "本文",
    "<script>タグです。次": "タグです。|次",
    "<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>とCO<sub>2</sub>": "漢字とCO2",
    "A&amp;B&nbsp;&lt;b&gt;&#x3042;&#12354;&deg;": "A&B <b>ああ°",
}


@pytest.mark.parametrize(("text", "spoken"), (MARKDOWN | HTML).items())
def test_markup_is_read_as_a_person_would(text, spoken):
    assert sentences(text) == spoken.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "3*4*5と3 * 4と2**8と2**4と2 ** 3",
        "縦*横です。",
        "100円*3個*2",
        "「*」と「*」を押す",
        "snake_case_nameとa__bと居間_照明",
        "https://example.com/_a_/b__c",
        "-3度",
        "+5度",
        "1.5倍",
        "2024. 1. 5",
        "#1",
        ">30度",
        "・・・はい",
        "10~20度、やった～～",
        "室温<20度、湿度>50%",
        "a<b かつ c>d",
        "a<b and c>d",
        "<Enter>キーと＜重要＞",
        "AT&Tと&unknown;とa|b",
        "[重要](明日まで)と[注]（A）と配列[0]",
        "C:\\Users",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert sentences(text) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "前\n# 題\n後",
        "前<h2>題</h2>後",
        "前<p>中</p>後",
        "前\n---\n中\n\n後",
        "前\n```\n中\n```\n後",
    ],
)
def test_blocks_are_paragraphs(text):
    assert [each.joint for each in segments(text)] == [Joint.SENTENCE, *[Joint.PARAGRAPH] * 2]


@pytest.mark.parametrize(
    "text", ["- 一\n- 二", "|一|\n|---|\n|二|", "<s>一</s>\n<mark/>\n<s>二</s>"]
)
def test_items_and_rows_are_sentences(text):
    assert [each.joint for each in segments(text)] == [Joint.SENTENCE] * 2
