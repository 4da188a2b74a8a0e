"""The user's own readings."""

from hayakoe_wyoming.text.dictionary.entry import Entry
from hayakoe_wyoming.text.dictionary.user import UserDictionary

__all__ = ["Entry", "UserDictionary"]
