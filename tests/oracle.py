"""What hayakoe 1.3.1 made of the test models; see data/oracle/record.py."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

_FOLDER = Path(__file__).parent / "data" / "oracle"
_INDEX = json.loads((_FOLDER / "index.json").read_bytes())


class Recording(NamedTuple):
    voice: str
    text: str
    style: int
    speaker: int
    speed: float
    symbols: list
    tones: list
    frames: list
    stride: int
    sound: np.ndarray  # every `stride`th sample


with np.load(_FOLDER / "sounds.npz") as _sounds:
    SENTENCES = [
        Recording(*case, sound)
        for case, sound in zip(_INDEX["sentences"], _sounds.values(), strict=True)
    ]
PAUSED_TEXT, PAUSES = _INDEX["paused_text"], _INDEX["pauses"]
