"""Opt-in, as it downloads a voice, BERT and Whisper (about 2 GB):

    HAYAKOE_LISTEN=jvnv-F1-jp script/test -s tests/test_published_voice.py

HAYAKOE_LISTEN_SOURCE names another source.
"""

import os

import pytest

from benchmarks.texts import ANNOUNCEMENTS
from hayakoe_wyoming import Engine, Setup
from hayakoe_wyoming.voices.catalogue import DEFAULT_SOURCE


@pytest.mark.skipif("HAYAKOE_LISTEN" not in os.environ, reason="set HAYAKOE_LISTEN to a voice")
def test_a_downloaded_voice_is_understood(tmp_path):
    from benchmarks.hearing import misheard_percent  # takes seconds

    source = os.environ.get("HAYAKOE_LISTEN_SOURCE", DEFAULT_SOURCE)
    with Engine(Setup([os.environ["HAYAKOE_LISTEN"]], tmp_path, source=source)) as engine:
        spoken = {text: engine.synthesize(text, seed=0) for text in ANNOUNCEMENTS}
    percent = misheard_percent((text, a.samples, a.sample_rate) for text, a in spoken.items())
    print(f"{percent:.1f}% of kana were misheard")
    assert percent <= 8
