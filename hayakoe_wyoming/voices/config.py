"""Style-Bert-VITS2's config.json: the network's sizes, the styles and the speakers."""

import json
import math
import reprlib
import unicodedata
from dataclasses import dataclass
from typing import Any

from hayakoe_wyoming.errors import ModelError

MAX_CONFIG_BYTES = 1 << 20
MAX_STYLES = 1024
MAX_SPEAKERS = 10_000
NOT_JP_EXTRA = "this is not a JP-Extra model, and no other kind can be played"
NANAIRO = "this is a Nanairo model, which cannot be played"
USE_JP_EXTRA = "Use the voice's JP-Extra edition."


@dataclass(frozen=True)
class Architecture:
    inter_channels: int
    hidden_channels: int
    filter_channels: int
    n_heads: int
    n_layers: int
    kernel_size: int
    gin_channels: int
    n_speakers: int
    resblock_kernel_sizes: tuple[int, ...]
    resblock_dilation_sizes: tuple[tuple[int, ...], ...]
    upsample_rates: tuple[int, ...]
    upsample_kernel_sizes: tuple[int, ...]
    upsample_initial_channel: int
    add_blank: bool
    hop_length: int
    sampling_rate: int


@dataclass(frozen=True)
class Config:
    architecture: Architecture
    styles: dict[str, int]  # the default first
    speakers: dict[str, int]  # likewise


def parse_config(content: bytes, origin: str) -> Config:
    """Missing keys take JP-Extra's defaults. `origin` names the file in errors."""
    try:
        if len(content) > MAX_CONFIG_BYTES:
            raise ValueError(f"it is larger than {MAX_CONFIG_BYTES >> 20} MiB")
        document = _mapping(json.loads(content.decode("utf-8-sig")), "the top level")
        data, model = (_mapping(document.get(key, {}), key) for key in ("data", "model"))
        version = str(document.get("version", "JP-Extra"))
        if data.get("use_nanairo") or version.endswith("Nanairo"):
            raise ModelError(f"{origin}: {NANAIRO}. {USE_JP_EXTRA}")
        if not version.endswith("JP-Extra"):
            raise ModelError(f"{origin}: {NOT_JP_EXTRA}. {USE_JP_EXTRA}")
        architecture = _architecture(data, model)
        _check_consistency(architecture, model)
        return Config(
            architecture,
            _rows(data.get("style2id") or {"Neutral": 0}, "style2id", MAX_STYLES),
            _rows(data.get("spk2id") or {"default": 0}, "spk2id", architecture.n_speakers),
        )
    except (ValueError, RecursionError) as error:
        raise ModelError(
            f"{origin} is not a usable config: {error}. "
            "Use the UTF-8 config.json that the voice was trained with."
        ) from error


def _architecture(data: dict[str, Any], model: dict[str, Any]) -> Architecture:
    def size(section: dict[str, Any], key: str, default: int, low: int, high: int) -> int:
        return _integer(section.get(key, default), key, low, high)

    def sizes(key: str, default: list[int], high: int) -> tuple[int, ...]:
        return _integers(model.get(key, default), key, high)

    dilations = "resblock_dilation_sizes"
    add_blank = data.get("add_blank", True)
    if add_blank not in (True, False):
        raise ValueError("add_blank must be true or false")
    return Architecture(
        inter_channels=size(model, "inter_channels", 192, 2, 1024),
        hidden_channels=size(model, "hidden_channels", 192, 1, 1024),
        filter_channels=size(model, "filter_channels", 768, 1, 4096),
        n_heads=size(model, "n_heads", 2, 1, 16),
        n_layers=size(model, "n_layers", 6, 3, 24),  # the speaker joins at the third layer
        kernel_size=size(model, "kernel_size", 3, 1, 15),
        gin_channels=size(model, "gin_channels", 512, 1, 2048),
        n_speakers=size(data, "n_speakers", 1, 1, MAX_SPEAKERS),
        resblock_kernel_sizes=sizes("resblock_kernel_sizes", [3, 7, 11], 31),
        resblock_dilation_sizes=tuple(
            _integers(row, dilations, 16)
            for row in _short_list(model.get(dilations, [[1, 3, 5]] * 3), dilations)
        ),
        upsample_rates=sizes("upsample_rates", [8, 8, 2, 2, 2], 32),
        upsample_kernel_sizes=sizes("upsample_kernel_sizes", [16, 16, 8, 2, 2], 64),
        upsample_initial_channel=size(model, "upsample_initial_channel", 512, 2, 2048),
        add_blank=bool(add_blank),
        hop_length=size(data, "hop_length", 512, 64, 2048),
        sampling_rate=size(data, "sampling_rate", 44100, 8000, 96000),
    )


def _check_consistency(sizes: Architecture, model: dict[str, Any]) -> None:
    rates, kernels = sizes.upsample_rates, sizes.upsample_kernel_sizes
    rules = {
        'resblock must be "1"': str(model.get("resblock", "1")) == "1",
        "use_spk_conditioned_encoder must be true": model.get("use_spk_conditioned_encoder", True),
        "inter_channels must be even": sizes.inter_channels % 2 == 0,
        "n_heads must divide hidden_channels": sizes.hidden_channels % sizes.n_heads == 0,
        "kernel_size and resblock_kernel_sizes must be odd": all(
            kernel % 2 for kernel in (sizes.kernel_size, *sizes.resblock_kernel_sizes)
        ),
        "resblock_dilation_sizes needs three dilations for each of resblock_kernel_sizes": (
            [len(row) for row in sizes.resblock_dilation_sizes]
            == [3] * len(sizes.resblock_kernel_sizes)
        ),
        "upsample_kernel_sizes must match upsample_rates in length": len(rates) == len(kernels),
        "each of upsample_kernel_sizes must be its rate plus an even number": all(
            kernel >= rate and (kernel - rate) % 2 == 0
            for rate, kernel in zip(rates, kernels, strict=False)
        ),
        "hop_length must be the product of upsample_rates": sizes.hop_length == math.prod(rates),
        "upsample_initial_channel is too small to halve at every stage": (
            sizes.upsample_initial_channel >= 2 ** len(rates)
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            raise ValueError(rule)


def _rows(value: object, key: str, count: int) -> dict[str, int]:
    """Names with their row numbers: Neutral first, the others by row."""
    rows = {
        unicodedata.normalize("NFC", name).strip(): _integer(row, f"{key}[{name!r}]", 0, count - 1)
        for name, row in _mapping(value, key).items()
    }
    "".join(rows).encode()  # JSON can spell lone surrogates, which no reply could carry
    return dict(sorted(rows.items(), key=lambda item: (item[0] != "Neutral", item[1])))


def _mapping(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be an object")
    return value


def _short_list(value: object, key: str) -> list[object]:
    if not isinstance(value, list) or not 1 <= len(value) <= 8:
        raise ValueError(f"{key} must be a list of 1 to 8 entries")
    return value


def _integers(value: object, key: str, high: int) -> tuple[int, ...]:
    return tuple(_integer(item, key, 1, high) for item in _short_list(value, key))


def _integer(value: object, key: str, low: int, high: int) -> int:
    if isinstance(value, int | float) and low <= value <= high and value == int(value):
        return int(value)
    raise ValueError(
        f"{key} must be a whole number from {low} to {high}, not {reprlib.repr(value)}"
    )
