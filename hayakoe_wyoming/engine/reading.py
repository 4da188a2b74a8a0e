"""How a text would be read. Needs no voice."""

from hayakoe_wyoming.engine.intake import check_length
from hayakoe_wyoming.engine.setup import Setup
from hayakoe_wyoming.text.dictionary import UserDictionary
from hayakoe_wyoming.text.frontend import FrontEnd
from hayakoe_wyoming.text.segmenter import Segmenter
from hayakoe_wyoming.text.utterance import Utterance


class Reader:
    def __init__(self, setup: Setup) -> None:
        self.front_end = FrontEnd(UserDictionary(setup.dictionary_path, setup.words))

    def read(self, text: str) -> list[Utterance]:
        check_length(len(text))
        segmenter = Segmenter(self.front_end.dictionary.surfaces())
        segments = segmenter.feed(text) + segmenter.finish()
        return [u for segment in segments for u in self.front_end.analyse(segment.parts)]
