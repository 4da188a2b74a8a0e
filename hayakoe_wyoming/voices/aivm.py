"""AivisSpeech's .aivm: a safetensors file whose metadata holds the rest of the voice."""

import base64
import json
from dataclasses import dataclass

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices.catalogue import UNKNOWN_TERMS, Terms
from hayakoe_wyoming.voices.checkpoint import Checkpoint


@dataclass(frozen=True)
class Aivm:
    config: bytes  # already has the manifest's names for styles and speakers
    style_vectors: bytes
    label: str
    terms: Terms


def read_aivm(checkpoint: Checkpoint) -> Aivm:
    metadata = checkpoint.metadata()
    try:
        manifest = json.loads(metadata["aivm_manifest"])
        label = _line(manifest["name"])
        # The licence is a whole document in Markdown or plain text; its first line names it.
        title = (manifest.get("license") or "").strip().partition("\n")[0].strip("# ")
        credit = _line(", ".join(manifest.get("creators") or [label]))
        return Aivm(
            config=metadata["aivm_hyper_parameters"].encode(),
            style_vectors=base64.b64decode(metadata["aivm_style_vectors"]),
            label=label,
            terms=Terms(_line(title) or UNKNOWN_TERMS.licence, credit, ""),
        )
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ModelError(
            f"{checkpoint.path} has no usable AIVM metadata ({cause}). Get the .aivm file again."
        ) from error


def _line(text: str) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= 200 else line[:199] + "…"
