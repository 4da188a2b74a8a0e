"""From a name such as `jvnv-F1-jp:Happy` or a preset's, to a voice and how it speaks."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product

from hayakoe_wyoming.backends.base import Delivery
from hayakoe_wyoming.engine.loader import Loaded
from hayakoe_wyoming.engine.options import DEFAULT_SPEECH, SPEECH_OPTIONS, Speech, checked_speech
from hayakoe_wyoming.engine.roster import BuiltIn, Roster
from hayakoe_wyoming.engine.setup import Setup
from hayakoe_wyoming.errors import UnknownVoiceError
from hayakoe_wyoming.text.segment import Direction
from hayakoe_wyoming.voices.catalogue import DEFAULT_VOICE, Terms
from hayakoe_wyoming.voices.voice import Voice

_MOST_OFFERS_PER_VOICE = 256  # speakers times styles; the rest can still be asked for by name


@dataclass(frozen=True)
class Offer:
    """A name that can be given as `voice`."""

    name: str
    label: str
    terms: Terms
    choices: tuple[str, ...]  # what may be given as `style` or `speaker`


@dataclass(frozen=True)
class Role:
    about: Voice | BuiltIn
    voice: Loaded
    speech: Speech  # complete
    delivery: Delivery


class Casting:
    def __init__(self, setup: Setup, roster: Roster) -> None:
        self._setup = setup
        self._roster = roster
        self._presets = {_tidy(name): checked_speech(s) for name, s in setup.presets.items()}
        self._names = [*map(_tidy, setup.voices)] or [DEFAULT_VOICE]
        plain = (name for name in self._names if name.partition(":")[0] not in self._presets)
        self._plain_default = next(plain, DEFAULT_VOICE)

    def wanted(self) -> list[str]:
        """The voices that the settings name, the default first."""
        return list(dict.fromkeys(self._parse(name)[0] for name in [*self._names, *self._presets]))

    def check_settings(self) -> None:
        """Fails on a style or speaker that a voice already on disk does not have."""
        ready = self._roster.ready()
        for name in [*self._names, *self._presets]:
            base, choices, _ = self._parse(name)
            if name == self._names[0]:
                choices += _choices(self._setup.speech)
            if voice := ready.get(base):
                self._choose(voice, choices)

    def role(self, request: Speech, direction: Direction, plain: Role | None = None) -> Role:
        """Blocks while the voice loads. A request keeps `plain`'s even if its files change."""
        name = direction.voice or request.get("voice")
        base, choices, preset = self._parse(name or self._names[0])
        if not name and not self._roster.is_serving:  # a server checked this as it started
            choices = _choices(self._setup.speech) + choices
        if not direction.voice:
            choices += _choices(request)
        if direction.style:
            choices.append(direction.style)
        if plain and not direction.voice:
            voice, loaded = plain.about, plain.voice
        else:
            voice, loaded = self._roster.get(base, is_named=bool(name or self._setup.voices))
        is_stand_in = isinstance(voice, BuiltIn) and base != voice.name
        style, speaker = self._choose(voice, [] if is_stand_in else choices)
        speech = DEFAULT_SPEECH | checked_speech(self._setup.speech) | preset | request
        speech["speed"] = _within("speed", speech["speed"] * direction.rate)
        speech["volume"] = _within("volume", speech["volume"] * direction.volume)
        speech["pitch"] = _within("pitch", speech["pitch"] * direction.pitch)
        speech["intonation"] = _within("intonation", speech["intonation"] * direction.range)
        scales = self._setup.style_pause_scales
        speech["pause_scale"] *= scales.get(_find(style, scales) or "", 1.0)
        delivery = Delivery(
            voice.styles[style],
            voice.speakers[speaker],
            style_weight=speech["style_weight"],
            speed=speech["speed"],
            comma_scale=speech["comma_scale"],
            sdp_ratio=speech["sdp_ratio"],
            noise=speech["noise"],
            noise_w=speech["noise_w"],
            seed=speech["seed"],
        )
        return Role(voice, loaded, speech, delivery)

    def offers(self) -> list[Offer]:
        """All that is ready to speak, the default first."""
        ready = self._roster.ready()
        offers = {
            offer.name: offer
            for voice in ready.values()
            for offer in islice(self._variants(voice), _MOST_OFFERS_PER_VOICE)
        }
        for name in self._presets:
            if voice := offers.get(self._parse(name)[0]):
                offers[name] = Offer(name, name, voice.terms, voice.choices)
        default = self._names[0]
        base = default.partition(":")[0]
        return sorted(
            offers.values(), key=lambda o: (o.name != default, o.name.partition(":")[0] != base)
        )

    def _variants(self, voice: Voice | BuiltIn) -> Iterator[Offer]:
        choices = (*voice.styles, *(voice.speakers if len(voice.speakers) > 1 else ()))
        defaults = self._choose(voice, [])
        yield Offer(voice.name, voice.label, voice.terms, choices)
        for speaker, style in product(voice.speakers, voice.styles):
            parts = [speaker] * (speaker != defaults[1]) + [style] * (style != defaults[0])
            if parts:
                label = f"{voice.label} ({', '.join(parts)})"
                yield Offer(":".join([voice.name, *parts]), label, voice.terms, choices)

    def _parse(self, name: str) -> tuple[str, list[str], Speech]:
        """The voice's own name, the styles and speakers chosen (later ones win), the preset."""
        base, *choices = _tidy(name).split(":")
        if (preset := self._presets.get(base)) is None:
            return base, choices, Speech()
        base, *first = _tidy(preset.get("voice") or self._plain_default).split(":")
        return base, [*first, *_choices(preset), *choices], preset

    def _choose(self, voice: Voice | BuiltIn, choices: list[str]) -> tuple[str, str]:
        """The settings' own style and speaker apply only to voices that have them."""
        style, speaker = next(iter(voice.styles)), next(iter(voice.speakers))
        inherited = _choices(self._setup.speech)
        for index, choice in enumerate([*inherited, *choices]):
            if found := _find(choice, voice.styles):
                style = found
            elif found := _find(choice, voice.speakers):
                speaker = found
            elif index >= len(inherited):
                known = ", ".join([*voice.styles, *voice.speakers][:40])
                raise UnknownVoiceError(
                    f"{voice.name} has no style or speaker {choice[:80]!r}. It has {known}."
                )
        return style, speaker


def _tidy(name: str) -> str:
    return ":".join(part.strip() for part in unicodedata.normalize("NFC", name).split(":"))


def _choices(speech: Speech) -> list[str]:
    return [choice for choice in (speech.get("style"), speech.get("speaker")) if choice]


def _find(choice: str, names: Mapping[str, object]) -> str | None:
    if choice in names:
        return choice
    return next((name for name in names if name.casefold() == _tidy(choice).casefold()), None)


def _within(option: str, value: float) -> float:
    return min(max(value, SPEECH_OPTIONS[option].low), SPEECH_OPTIONS[option].high)
