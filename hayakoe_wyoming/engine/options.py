"""How to speak. One table gives each option's type, default, range and help."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Annotated, Any, TypedDict, cast, get_type_hints

from hayakoe_wyoming.errors import SettingsError


@dataclass(frozen=True)
class Option:
    kind: type[float] | type[int] | type[str] | type[bool]
    default: Any
    help: str
    low: float = 0
    high: float = 0

    def checked(self, name: str, value: object) -> Any:
        if value is None and self.default is None:
            return None
        if noun := {str: "text", bool: "true or false"}.get(self.kind):
            if not isinstance(value, self.kind):
                raise SettingsError(f"{name} must be {noun}, not {reprlib.repr(value)}.")
            return value
        if (
            isinstance(value, int | float)
            and not isinstance(value, bool)
            and self.low <= value <= self.high
            and value == self.kind(value)
        ):
            return self.kind(value)
        noun = "a whole number" if self.kind is int else "a number"
        raise SettingsError(
            f"{name} must be {noun} from {self.low} to {self.high}, not {reprlib.repr(value)}."
        )


class Speech(TypedDict, total=False):
    """What is left out comes from the preset, then the engine's settings, then the default."""

    voice: Annotated[str | None, Option(str, None, "a voice, VOICE:STYLE or a preset")]
    style: Annotated[str | None, Option(str, None, "a style of the voice")]
    speaker: Annotated[str | None, Option(str, None, "a speaker of a voice that has several")]
    style_weight: Annotated[float, Option(float, 1.0, "how strong the style is", 0, 20)]
    speed: Annotated[float, Option(float, 1.0, "above 1 is faster", 0.25, 4)]
    sdp_ratio: Annotated[float, Option(float, 0.2, "share of the varying rhythm", 0, 1)]
    noise: Annotated[float, Option(float, 0.6, "variation in the sound", 0, 2)]
    noise_w: Annotated[float, Option(float, 0.8, "variation in the rhythm", 0, 2)]
    seed: Annotated[int | None, Option(int, None, "makes speech repeatable", 0, 2**63 - 1)]
    volume: Annotated[float, Option(float, 1.0, "multiplies the level", 0, 4)]
    pitch: Annotated[float, Option(float, 1.0, "multiplies the pitch", 0.5, 2)]
    intonation: Annotated[float, Option(float, 1.0, "multiplies the swing in pitch", 0, 3)]
    pause_scale: Annotated[float, Option(float, 1.0, "multiplies pauses between sentences", 0, 10)]
    comma_scale: Annotated[float, Option(float, 1.0, "multiplies pauses at commas, colons", 0, 10)]
    paragraph_pause: Annotated[float, Option(float, 0.4, "seconds added at paragraphs", 0, 10)]
    silence_before: Annotated[float, Option(float, 0.0, "seconds before the speech", 0, 10)]
    silence_after: Annotated[float, Option(float, 0.15, "seconds after the speech", 0, 10)]
    sample_rate: Annotated[int | None, Option(int, None, "Hz, if not the voice's", 8000, 96000)]


def options_of(record: type) -> dict[str, Option]:
    """The fields of a class that are annotated with an `Option`."""
    hints = get_type_hints(record, include_extras=True).items()
    return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


SPEECH_OPTIONS = options_of(Speech)
DEFAULT_SPEECH = cast(Speech, {name: option.default for name, option in SPEECH_OPTIONS.items()})


def checked_speech(values: Mapping[str, object]) -> Speech:
    for name in values.keys() - SPEECH_OPTIONS.keys():
        raise unknown_option(name, list(SPEECH_OPTIONS))
    checked = {name: SPEECH_OPTIONS[name].checked(name, value) for name, value in values.items()}
    return cast(Speech, {name: value for name, value in checked.items() if value is not None})


def unknown_option(name: object, known: list[str]) -> SettingsError:
    close = get_close_matches(str(name), known, 1)
    advice = f"Did you mean {close[0]}?" if close else f"The options are {', '.join(known)}."
    return SettingsError(f"There is no option {name!r}. {advice}")
