"""The answer to `describe`."""

from collections.abc import Iterable
from importlib.metadata import version

from wyoming.event import Event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice, TtsVoiceSpeaker

from hayakoe_wyoming.engine.casting import Offer

NAME = "hayakoe-wyoming"
VERSION = version(NAME)


def info_event(offers: Iterable[Offer]) -> Event:
    program = TtsProgram(
        name="hayakoe",
        description="Local Japanese speech with Style-Bert-VITS2 voices",
        attribution=Attribution(
            "The HayaKoe pipeline, by LemonDouble", "https://github.com/LemonDouble/hayakoe"
        ),
        installed=True,
        version=VERSION,
        voices=[_voice(offer) for offer in offers],
        supports_synthesize_streaming=True,
    )
    return Info(tts=[program]).event()


def _voice(offer: Offer) -> TtsVoice:
    credit = f"{offer.terms.credit or offer.label} ({offer.terms.licence})"
    return TtsVoice(
        name=offer.name,
        description=offer.label,
        attribution=Attribution(credit, offer.terms.url),
        installed=True,
        version=None,
        languages=["ja", "ja-JP"],
        speakers=[TtsVoiceSpeaker(choice) for choice in offer.choices],
    )
