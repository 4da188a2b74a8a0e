"""One word of the user's dictionary."""

import re
from dataclasses import dataclass, field

from hayakoe_wyoming.errors import DictionaryError, TextError
from hayakoe_wyoming.text.accent import parse_notation
from hayakoe_wyoming.text.kana import LONG
from hayakoe_wyoming.text.readings.characters import normalise
from hayakoe_wyoming.text.utterance import AccentPhrase

DEFAULT_PRIORITY = 5
TOP_PRIORITY = 10
_LIMITS = {"surface": 100, "reading": 300}
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Entry:
    """How to say `surface`. The reading is kana, and may be in the accent notation."""

    surface: str
    reading: str
    accent: int | None = None  # the pitch falls after this mora; 0 is flat, None is a guess
    priority: int = DEFAULT_PRIORITY
    key: str = field(init=False, repr=False, compare=False)  # the surface as it is looked for
    phrases: tuple[AccentPhrase, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name, limit in _LIMITS.items():
            text = getattr(self, name)
            if not isinstance(text, str) or not normalise(text).strip():
                raise DictionaryError(f"a word needs a {name}")
            if len(text) > limit or _UNWRITABLE.search(text):
                raise DictionaryError(f"a {name} is one line of at most {limit} characters")
        object.__setattr__(self, "key", normalise(self.surface).strip())
        object.__setattr__(self, "phrases", self._phrases())
        self._check_number("priority", self.priority, TOP_PRIORITY)

    @property
    def has_accent(self) -> bool:
        return self.accent is not None or len(self.phrases) > 1 or self.phrases[0].accent > 0

    def _phrases(self) -> tuple[AccentPhrase, ...]:
        try:
            first, *rest = parse_notation(self.reading)
        except TextError as error:
            raise DictionaryError(f"the reading of {self.surface!r}: {error}") from None
        if first.moras[:1] in ((), (LONG,)):
            raise DictionaryError(f"the reading of {self.surface!r} must start with a kana")
        if self.accent is None:
            return (first, *rest)
        if rest or first.accent:
            raise DictionaryError(
                f"{self.surface!r} has an accent, so its reading takes no marks or spaces"
            )
        self._check_number("accent", self.accent, len(first.moras))
        return (AccentPhrase(first.moras, self.accent, first.punctuation),)

    def _check_number(self, name: str, value: object, highest: int) -> None:
        if type(value) is not int or not 0 <= value <= highest:
            raise DictionaryError(
                f"the {name} of {self.surface!r} must be a whole number from 0 to {highest}"
            )
