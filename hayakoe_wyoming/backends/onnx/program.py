"""Runs a prepared stage: ONNX graphs and chains of compiled layers, in turn."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hayakoe_wyoming.backends.kernels.call import Layout
from hayakoe_wyoming.backends.kernels.chain import Chain
from hayakoe_wyoming.backends.kernels.library import Library
from hayakoe_wyoming.backends.kernels.plan import Layer
from hayakoe_wyoming.backends.kernels.team import Team, aligned
from hayakoe_wyoming.backends.onnx.sessions import Session


class Files:
    def __init__(self, stem: Path) -> None:
        self.plan, self.code, self.weights = map(stem.with_suffix, (".json", ".o", ".weights"))

    def graph(self, part: int) -> Path:
        return self.plan.with_suffix(f".{part}.onnx")


class Program:
    """Thread-safe."""

    def __init__(self, stem: Path, team: Team) -> None:
        self.name, files = stem.name, Files(stem)
        plan, machine_code = json.loads(files.plan.read_bytes()), files.code.read_bytes()
        # Mapped, they would be dropped while idle, and the next announcement would wait for a disk.
        weights = aligned(plan["weights"] // np.float32().itemsize)
        with files.weights.open("rb") as file:
            found = zlib.crc32(machine_code), file.readinto(weights.data)
        if found != (plan["code"], plan["weights"]):  # compiled code would crash on damage
            raise ValueError(f"the code or the weights of {stem} are not those that were written")
        library = Library(machine_code)
        self._outputs: list[str] = plan["outputs"]
        self._parts: list[Chain | Session] = []
        self._last_chain = None
        for index, part in enumerate(plan["parts"]):
            if layers := [Layer(Layout(*layout), *rest) for layout, *rest in part["layers"]]:
                self._last_chain = Chain(layers, part["outputs"], weights, library, team)
                self._parts.append(self._last_chain)
            else:
                self._parts.append(Session(files.graph(index), threads=1))

    def run(
        self, inputs: Mapping[str, NDArray[Any]], wanted: range | None = None
    ) -> list[NDArray[np.float32]]:
        """The last chain makes only the rows `wanted`. Nothing after it may mix rows."""
        tensors = dict(inputs)
        for part in self._parts:
            if isinstance(part, Chain):
                tensors |= part.run(tensors, wanted if part is self._last_chain else None)
            else:
                tensors |= part.run(tensors)
        return [tensors[name] for name in self._outputs]
