"""A fast local Japanese voice for Home Assistant."""

from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.engine.options import Speech
from hayakoe_wyoming.engine.result import Audio, Phone, Sentence
from hayakoe_wyoming.engine.setup import Setup
from hayakoe_wyoming.errors import HayakoeError
from hayakoe_wyoming.text.dictionary import Entry

__all__ = ["Audio", "Engine", "Entry", "HayakoeError", "Phone", "Sentence", "Setup", "Speech"]
