"""Which files of a folder, repo or bucket make up voices. Looks only at names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from hayakoe_wyoming.voices.names import is_hidden, voice_name

CONFIG = "config.json"
STYLE_VECTORS = "style_vectors.npy"
AIVM = ".aivm"
SAFETENSORS = ".safetensors"
UNREADABLE = "\0"  # stands in a listing for the files of a folder that cannot be opened

_SHUT = "cannot be opened. Let this user read it."
_PICKLE = "is a pickle, which is never opened. Get the voice's .safetensors file."
_UNPLAYABLE_WEIGHTS = {
    ".onnx": "is ONNX only, which cannot be played. Get the voice's .safetensors file.",
    **dict.fromkeys((".pth", ".pt", ".ckpt", ".bin", ".pkl"), _PICKLE),
}
_UNPLAYABLE_PACKAGES = {
    ".aivmx": "is ONNX only, which cannot be played. Get the .aivm file of the same voice.",
    ".zip": "is an archive. Unpack it first.",
}
_SUFFIXES = (AIVM, SAFETENSORS, ".json", ".npy", *_UNPLAYABLE_WEIGHTS, *_UNPLAYABLE_PACKAGES)
_NOT_VOICES = frozenset(("bert", "slm", "pretrained", "pretrained_jp_extra"))
_TRAINING_ONLY = re.compile(r"(D|WD|DUR)_\d+\.safetensors")


@dataclass(frozen=True)
class Candidate:
    """Files that are meant as a voice. Paths are relative to the listing's root."""

    name: str
    location: str  # the folder or the single file
    files: tuple[str, ...] = ()  # all that is needed; the checkpoint is last
    fault: str | None = None  # completes a sentence that starts with the location


def is_model_file(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) or name == "vocab.txt"


def suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def find_voices(paths: Iterable[str], root_name: str) -> list[Candidate]:
    """Every voice in a listing, the complete ones first. One at the root gets `root_name`."""
    folders: defaultdict[PurePosixPath, list[str]] = defaultdict(list)
    found = []
    for path in map(PurePosixPath, sorted(paths)):
        if any(map(is_hidden, path.parts)):
            continue
        kind = path.suffix.lower()
        if kind == AIVM:
            found.append(Candidate(voice_name(path.stem), str(path), (str(path),)))
        elif path.name == UNREADABLE:
            found.append(Candidate(voice_name(path.parent.name), str(path.parent), fault=_SHUT))
        elif fault := _UNPLAYABLE_PACKAGES.get(kind):
            found.append(Candidate(voice_name(path.stem), str(path), fault=fault))
        else:
            folders[path.parent].append(path.name)
    packaged = {PurePosixPath(candidate.location).parent for candidate in found if candidate.files}
    for folder, names in folders.items():
        candidate = folder_voice(folder, names, voice_name(folder.name or root_name))
        if candidate.files or (folder not in packaged and _is_meant_as_voice(folder, names)):
            found.append(candidate)
    # Beside a playable voice, its ONNX export or its archive is no fault.
    complete = [candidate for candidate in found if candidate.files]
    playable = {candidate.name for candidate in complete}
    return complete + [candidate for candidate in found if candidate.name not in playable]


def folder_voice(folder: PurePosixPath, names: Collection[str], name: str) -> Candidate:
    """A Style-Bert-VITS2 folder, with the checkpoint of the highest step."""
    checkpoints = [
        file
        for file in names
        if suffix(file) == SAFETENSORS and not is_hidden(file) and not _TRAINING_ONLY.match(file)
    ]
    if not checkpoints:
        for file in sorted(names):
            if fault := _UNPLAYABLE_WEIGHTS.get(suffix(file)):
                return Candidate(name, str(folder / file), fault=fault)
    missing = [file for file in (CONFIG, STYLE_VECTORS) if file not in names]
    if not checkpoints:
        missing.append(f"{SAFETENSORS} file")
    if missing:
        fault = f"has no {' and no '.join(missing)}. Copy the voice's whole folder."
        return Candidate(name, str(folder), fault=fault)
    files = (CONFIG, STYLE_VECTORS, max(checkpoints, key=_training_order))
    return Candidate(name, str(folder), tuple(str(folder / file) for file in files))


def select(paths: Collection[str], target: str) -> list[str]:
    """The part of a listing that a link to one of its folders or files stands for."""
    if target in paths:
        folder = PurePosixPath(target).parent
        if suffix(target) == SAFETENSORS:
            wanted = (target, str(folder / CONFIG), str(folder / STYLE_VECTORS))
            return [path for path in wanted if path in paths]
        if suffix(target) in (".json", ".npy"):
            return [path for path in paths if PurePosixPath(path).parent == folder]
    return [path for path in paths if PurePosixPath(path).is_relative_to(target)]


def _is_meant_as_voice(folder: PurePosixPath, names: Collection[str]) -> bool:
    if STYLE_VECTORS in names:
        return True
    return _NOT_VOICES.isdisjoint(folder.parts) and any(
        name == CONFIG or suffix(name) in (SAFETENSORS, *_UNPLAYABLE_WEIGHTS) for name in names
    )


def _training_order(file: str) -> tuple[int, list[int], str]:
    """Style-Bert-VITS2 writes NAME_e160_s14000; other names go by their numbers."""
    steps = re.findall(r"_s(\d+)", file)
    return int(steps[-1]) if steps else -1, [int(n) for n in re.findall(r"\d+", file)], file
