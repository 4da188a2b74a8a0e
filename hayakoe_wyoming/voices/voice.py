"""A voice on disk: a Style-Bert-VITS2 folder or an .aivm file."""

import hashlib
import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices import layout
from hayakoe_wyoming.voices.aivm import read_aivm
from hayakoe_wyoming.voices.catalogue import CATALOGUE, UNKNOWN_TERMS, Terms
from hayakoe_wyoming.voices.checkpoint import Checkpoint, unreadable
from hayakoe_wyoming.voices.config import (
    MAX_CONFIG_BYTES,
    NOT_JP_EXTRA,
    USE_JP_EXTRA,
    Architecture,
    Config,
    parse_config,
)

__all__ = ["Terms", "Voice", "fingerprint", "read_config", "read_voice"]

STYLE_WIDTH = 256
SYMBOLS = 112
_MAX_STYLE_BYTES = 4 << 20


@dataclass(frozen=True)
class Voice:
    name: str
    label: str
    location: Path  # the folder or the .aivm file
    checkpoint: Path
    architecture: Architecture
    styles: Mapping[str, int]  # rows of style_vectors; the default first
    speakers: Mapping[str, int]  # rows of the checkpoint's emb_g; the default first
    style_vectors: NDArray[np.float32] = field(compare=False, repr=False)
    terms: Terms
    fingerprint: str
    size_bytes: int
    removable: bool = False


def read_voice(location: Path, name: str) -> Voice:
    """Checks all that can be checked without reading the weights."""
    label, terms = name, UNKNOWN_TERMS
    try:
        if location.is_dir():
            checkpoint = Checkpoint(_find_checkpoint(location))
            config = read_config(location / layout.CONFIG, str(location / layout.CONFIG))
            vectors_path = location / layout.STYLE_VECTORS
            vectors = _head(vectors_path, _MAX_STYLE_BYTES)
            if entry := CATALOGUE.get(name):
                label, terms = entry.label, entry.terms
        else:
            checkpoint = Checkpoint(location)
            aivm = read_aivm(checkpoint)
            config = parse_config(aivm.config, str(location))
            vectors_path, vectors = location, aivm.style_vectors
            label, terms = aivm.label or name, aivm.terms
        checkpoint.check_complete()
        _check_fit(checkpoint, config.architecture)
        return Voice(
            name=name,
            label=label,
            location=location,
            checkpoint=checkpoint.path,
            architecture=config.architecture,
            styles=config.styles,
            speakers=config.speakers,
            style_vectors=_parse_style_vectors(vectors, config, vectors_path),
            terms=terms,
            fingerprint=fingerprint(checkpoint.path, extra=repr(config).encode() + vectors),
            size_bytes=checkpoint.path.stat().st_size,
        )
    except OSError as error:
        raise unreadable(location, error) from error


def read_config(path: Path, origin: str) -> Config:
    return parse_config(_head(path, MAX_CONFIG_BYTES + 1), origin)


def fingerprint(*paths: Path, extra: bytes = b"") -> str:
    """Identifies large files by size, time and a few samples, wherever they are moved."""
    digest = hashlib.sha256(extra)
    for path in paths:
        with path.open("rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
            for eighth in range(8):
                file.seek(status.st_size * eighth // 8)
                digest.update(file.read(1024))
    return digest.hexdigest()[:20]


def _head(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        return file.read(limit)


def _find_checkpoint(folder: Path) -> Path:
    names = [path.name for path in folder.iterdir() if path.is_file()]
    found = layout.folder_voice(PurePosixPath(), names, folder.name)
    if found.fault:
        raise ModelError(f"{folder / found.location} {found.fault}")
    return folder / found.files[-1]


def _check_fit(checkpoint: Checkpoint, sizes: Architecture) -> None:
    """A tensor for each size, so that a config of another voice is caught before it is listed."""
    if "enc_p.ja_bert_proj.weight" in checkpoint:
        raise ModelError(f"{checkpoint.path}: {NOT_JP_EXTRA}. {USE_JP_EXTRA}")
    hidden, channels = sizes.hidden_channels, sizes.upsample_initial_channel
    shapes = {
        "enc_p.emb.weight": (SYMBOLS, hidden),
        "emb_g.weight": (sizes.n_speakers, sizes.gin_channels),
        "enc_p.encoder.attn_layers.0.emb_rel_k": (1, None, hidden // sizes.n_heads),
        f"enc_p.encoder.ffn_layers.{sizes.n_layers - 1}.conv_1.weight": (
            (sizes.filter_channels, hidden, sizes.kernel_size)
        ),
        "dec.conv_pre.weight": (channels, sizes.inter_channels, None),
    }
    blocks = 0
    for stage, kernel in enumerate(sizes.upsample_kernel_sizes):
        shapes[f"dec.ups.{stage}.weight"] = (channels, channels // 2, kernel)
        channels //= 2
        for block_kernel in sizes.resblock_kernel_sizes:
            shapes[f"dec.resblocks.{blocks}.convs1.0.weight"] = (channels, channels, block_kernel)
            blocks += 1
    for name, shape in shapes.items():
        checkpoint.check(name, shape)
    # Layers that the config does not count would be skipped, and the voice would babble.
    if f"enc_p.encoder.ffn_layers.{sizes.n_layers}.conv_1.weight" in checkpoint:
        raise ModelError(
            f"{checkpoint.path} has more layers than the config's n_layers. "
            "Use the config.json that this checkpoint was trained with."
        )


def _parse_style_vectors(content: bytes, config: Config, path: Path) -> NDArray[np.float32]:
    try:
        stored = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
        if stored.dtype.kind != "f" or stored.shape[1:] != (STYLE_WIDTH,):
            raise ValueError(f"they are {stored.dtype} {stored.shape}, not floats (n, 256)")
        if (needed := max(config.styles.values()) + 1) > len(stored):
            raise ValueError(f"there are {len(stored)}, but the config's style2id needs {needed}")
        vectors = stored.astype(np.float32)
        if not np.isfinite(vectors).all():
            raise ValueError("some values are not finite")
    except Exception as error:  # a damaged header can make NumPy raise nearly anything
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"{path} has unusable style vectors: {cause}. Copy the ones that belong to this voice."
        ) from error
    vectors.flags.writeable = False
    return vectors
