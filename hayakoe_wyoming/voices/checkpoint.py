"""Weights from a safetensors file, read one tensor at a time."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from hayakoe_wyoming.errors import ModelError

Shape = tuple[int | None, ...]  # None matches any size

_FLOAT_TYPES = ("F32", "F16", "BF16", "F64")
_WEIGHT_NORM_SPELLINGS = (
    ("weight_g", "weight_v"),
    ("parametrizations.weight.original0", "parametrizations.weight.original1"),
)
_PICKLE_STARTS = (b"PK\x03\x04", b"\x80\x02\x8a\x0a")  # torch.save's zip and its older format
_LFS_POINTER_START = b"version https://git-lfs"
_INCOMPLETE = "is cut off, still being copied or not safetensors. Wait, or copy it again."


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:  # safetensors calls every failure to open "not found"
                start = file.read(len(_LFS_POINTER_START))
            # Unlike a memory map, pread keeps no pages and survives the file being cut short.
            self._file: Any = safe_open(path, framework="numpy", backend="pread")
        except OSError as error:
            raise unreadable(path, error) from error
        except SafetensorError as error:
            raise ModelError(f"{path} {_diagnose(start)}") from error
        self._names = frozenset(self._file.keys())  # type: ignore[no-untyped-call]

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def metadata(self) -> dict[str, str]:
        return self._file.metadata() or {}

    def tensor(self, name: str, shape: Shape) -> NDArray[np.float32]:
        """The tensor as float32, with weight normalisation folded in."""
        magnitude, stored = self._spelling(name)
        values = self._read(stored, shape)
        if magnitude:
            axes = tuple(range(1, values.ndim))
            scale = self._read(magnitude, (len(values), *(1 for _ in axes)))
            with np.errstate(all="ignore"):
                norm = np.sqrt(np.square(values).sum(axes, dtype=np.float64, keepdims=True))
                values = values * (scale / norm).astype(np.float32)
        if not np.isfinite(values).all():
            raise ModelError(
                f"{self.path}: tensor {name} has values that are not finite. "
                "Copy the file again, or use another checkpoint."
            )
        return values

    def check(self, name: str, shape: Shape) -> None:
        """Fails as `tensor` would on a missing or misshapen tensor, but reads no values."""
        stored = self._spelling(name)[1]
        if stored not in self:
            raise ModelError(
                f"{self.path} has no tensor {name}. Use a Style-Bert-VITS2 JP-Extra checkpoint."
            )
        entry = self._file.get_slice(stored)
        found = entry.get_shape()
        if len(found) != len(shape) or any(
            wanted not in (None, size) for wanted, size in zip(shape, found, strict=True)
        ):
            raise ModelError(
                f"{self.path}: tensor {name} has shape {found}, but the config implies "
                f"{str(list(shape)).replace('None', 'any')}. "
                "Use the config.json that this checkpoint was trained with."
            )
        if entry.get_dtype() not in _FLOAT_TYPES:
            raise ModelError(
                f"{self.path}: tensor {name} is {entry.get_dtype()}. "
                "Use a checkpoint that is not quantised."
            )

    def check_complete(self) -> None:
        """Windows gives a copy its full size at once; the end is zeros until it is written."""
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - 4096))
            if not any(file.read()):
                raise ModelError(f"{self.path} {_INCOMPLETE}")

    def _spelling(self, name: str) -> tuple[str | None, str]:
        """The stored names of a weight's magnitude, if it has one, and of its values."""
        if name.endswith(".weight") and name not in self:
            layer = name.removesuffix("weight")
            for magnitude, direction in _WEIGHT_NORM_SPELLINGS:
                if layer + direction in self:
                    return layer + magnitude, layer + direction
        return None, name

    def _read(self, name: str, shape: Shape) -> NDArray[np.float32]:
        self.check(name, shape)
        if self._file.get_slice(name).get_dtype() == "BF16":
            import ml_dtypes  # noqa: F401  (gives NumPy the type; slow to import)
        try:
            return np.asarray(self._file.get_tensor(name), dtype=np.float32)
        except (SafetensorError, OSError) as error:
            raise ModelError(
                f"{self.path} changed while tensor {name} was read. Try again once it is copied."
            ) from error


def unreadable(path: Path, error: OSError) -> ModelError:
    return ModelError(
        f"{error.filename or path} cannot be read: {error.strerror or error}. "
        "Check that it is there and that this user may read it."
    )


def _diagnose(start: bytes) -> str:
    if start.startswith(_PICKLE_STARTS):
        return "is a pickle or an archive, which is never opened. Get the .safetensors file."
    if start == _LFS_POINTER_START:
        return "is a Git LFS pointer, not the weights. Run `git lfs pull`."
    return _INCOMPLETE
