import numpy as np
import pyopenjtalk
import pytest

from hayakoe_wyoming.audio.level import steady_gain
from hayakoe_wyoming.backends.base import Delivery
from hayakoe_wyoming.backends.open_jtalk.voice import OpenJTalkVoice
from hayakoe_wyoming.text.frontend import FrontEnd

(UTTERANCE,) = FrontEnd().analyse(["玄関の鍵が、ずっと開いたままです。"])


def test_phone_timings_are_the_engines_own():
    spans = OpenJTalkVoice().render(UTTERANCE, Delivery()).phones
    spoken = [label for label in UTTERANCE.labels if "-sil+" not in label and "-pau+" not in label]
    alone = [len(pyopenjtalk.synthesize([label])[0]) for label in spoken]
    assert [span.stop - span.start for span in spans] == pytest.approx(alone, abs=1)
    assert [span.phone for span in spans] == [
        phone for word in UTTERANCE.words if not word.is_punctuation for phone in word.phones
    ]


def test_its_gain_is_the_measured_one():
    voice = OpenJTalkVoice()
    sound = np.concatenate([w.decode() for w in voice.render(UTTERANCE, Delivery()).windows])
    assert voice.gain == pytest.approx(steady_gain(sound), rel=0.15)
