"""The voices that HayaKoe publishes, and the terms that their users must keep."""

from dataclasses import dataclass

DEFAULT_SOURCE = "hf://lemondouble/hayakoe"
DEFAULT_VOICE = "jvnv-F1-jp"
BUILT_IN_VOICE = "open-jtalk-mei"


@dataclass(frozen=True)
class Terms:
    licence: str
    credit: str
    url: str


@dataclass(frozen=True)
class Entry:
    """What is known of a voice before it is downloaded."""

    label: str
    styles: tuple[str, ...]
    terms: Terms


UNKNOWN_TERMS = Terms("Unknown: see where the voice came from", "", "")
BUILT_IN_TERMS = Terms(
    "CC BY 3.0",
    'HTS voice "Mei", MMDAgent Project Team, Nagoya Institute of Technology',
    "http://www.mmdagent.jp/",
)
_JVNV = Terms(
    "CC BY-SA 4.0",
    "JVNV corpus",
    "https://sites.google.com/site/shinnosuketakamichi/research-topics/jvnv_corpus",
)
_TSUKUYOMI = Terms(
    "Tsukuyomi-chan corpus terms",
    "つくよみちゃんコーパス (CV. 夢前黎, © Rei Yumesaki)",
    "https://tyc.rei-yumesaki.net/material/corpus/",
)
_AMITARO = Terms("Amitaro's voice material terms", "あみたろの声素材工房", "https://amitaro.net/")

_NEUTRAL = ("Neutral",)
_EMOTIONS = ("Neutral", "Angry", "Disgust", "Fear", "Happy", "Sad", "Surprise")

CATALOGUE = {
    "jvnv-F1-jp": Entry("JVNV 女性1", _EMOTIONS, _JVNV),
    "jvnv-F2-jp": Entry("JVNV 女性2", _EMOTIONS, _JVNV),
    "jvnv-M1-jp": Entry("JVNV 男性1", _EMOTIONS, _JVNV),
    "jvnv-M2-jp": Entry("JVNV 男性2", _EMOTIONS, _JVNV),
    "tsukuyomi_chan": Entry("つくよみちゃん", _NEUTRAL, _TSUKUYOMI),
    "amitaro_normal": Entry("あみたろ ノーマル", _NEUTRAL, _AMITARO),
    "amitaro_runrun": Entry("あみたろ るんるん", _NEUTRAL, _AMITARO),
    "amitaro_yofukashi": Entry("あみたろ よふかし", _NEUTRAL, _AMITARO),
    "amitaro_punsuka": Entry("あみたろ ぷんすか", _NEUTRAL, _AMITARO),
    "amitaro_sasayaki_a": Entry("あみたろ ささやきA", _NEUTRAL, _AMITARO),
    "amitaro_sasayaki_b": Entry("あみたろ ささやきB", _NEUTRAL, _AMITARO),
}
