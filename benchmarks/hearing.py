"""Whether speech is understood: Whisper transcribes it, and the kana are compared."""

from collections.abc import Iterable

import numpy as np
import soxr
from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

from hayakoe_wyoming.text.frontend import FrontEnd

WHISPER = "openai/whisper-small"
WHISPER_RATE = 16000


def misheard_percent(spoken: Iterable[tuple[str, np.ndarray, int]]) -> float:
    """Each item is a text, its samples within ±1, and their rate."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    processor = WhisperProcessor.from_pretrained(WHISPER)
    model = WhisperForConditionalGeneration.from_pretrained(WHISPER, use_safetensors=True)
    errors = total = 0
    for text, samples, rate in spoken:
        sound = soxr.resample(samples, rate, WHISPER_RATE)
        heard = processor(sound, sampling_rate=WHISPER_RATE, return_tensors="pt")
        ids = model.generate(heard.input_features, language="ja", max_new_tokens=120)
        transcript = processor.batch_decode(ids, skip_special_tokens=True)[0]
        errors += edit_distance(kana(text), kana(transcript))
        total += len(kana(text))
    return 100 * errors / total


def edit_distance(wanted: str, heard: str) -> int:
    row = list(range(len(heard) + 1))
    for count, letter in enumerate(wanted, 1):
        above, row = row, [count]
        for index, other in enumerate(heard):
            row.append(min(above[index + 1] + 1, row[-1] + 1, above[index] + (letter != other)))
    return row[-1]


def kana(text: str) -> str:
    words = (word for utterance in FrontEnd().analyse([text]) for word in utterance.words)
    return "".join(word.kana for word in words if not word.is_punctuation)
