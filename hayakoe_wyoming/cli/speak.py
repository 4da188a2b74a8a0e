"""The `say` and `read` commands."""

import errno
import os
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from hayakoe_wyoming.audio.pcm import open_wav
from hayakoe_wyoming.engine.engine import Engine
from hayakoe_wyoming.engine.options import checked_speech
from hayakoe_wyoming.engine.reading import Reader
from hayakoe_wyoming.errors import TextError
from hayakoe_wyoming.settings import Settings
from hayakoe_wyoming.text.accent import write_notation

_WRITTEN = str.maketrans(".,!?-", "。、！？―", "'")


def say(arguments: Namespace, settings: Settings) -> None:
    """Speak a text into a 16-bit mono WAV file."""
    output = Path(arguments.output)
    if not output.parent.is_dir():  # before the work, not after
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), output.parent)
    text = "".join(_lines(arguments.text))
    # Unlike the settings file, a flag wins over a preset.
    flagged = {name: v for name, v in settings.setup.speech.items() if name in arguments.flags}
    # The output is opened last, so that a failure leaves an earlier file whole.
    with Engine(settings.setup) as engine, tempfile.TemporaryFile() as draft:
        chunks = engine.stream(text, **checked_speech(flagged))
        first = next(chunks)
        with open_wav(draft, first.sample_rate) as wav:
            for chunk in chain([first], chunks):
                wav.writeframes(chunk.pcm())
        draft.seek(0)
        is_piped = arguments.output == "-"
        with nullcontext(sys.stdout.buffer) if is_piped else output.open("wb") as file:
            shutil.copyfileobj(draft, file)


def read(arguments: Namespace, settings: Settings) -> None:
    """Print the katakana that would be spoken, a line for each line."""
    reader = Reader(settings.setup)
    for line in _lines(arguments.text):
        utterances = reader.read(line)
        if arguments.accent:
            print(" ".join(map(write_notation, utterances)), flush=True)
        else:
            print("".join(u.kana for u in utterances).translate(_WRITTEN), flush=True)


def _lines(text: str | None) -> Iterable[str]:
    if text is None or text == "-":
        return _standard_input()
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")]


def _standard_input() -> Iterator[str]:
    try:
        with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as lines:
            yield from lines
    except UnicodeError as error:
        raise TextError("The input is not UTF-8. Convert it, for example with iconv.") from error
