"""Writes files of weights, each on a page of its own."""

from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import helper

_ALIGNMENT = 4096


def append(path: Path, value: NDArray[Any]) -> int:
    """Returns where it starts."""
    with path.open("ab") as file:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        offset = file.tell()
        file.write(value.tobytes())
    return offset


def stored_in(path: Path, name: str, value: NDArray[Any]) -> onnx.TensorProto:
    place = {"location": path.name, "offset": append(path, value), "length": value.nbytes}
    return onnx.TensorProto(
        name=name,
        dims=value.shape,
        data_type=helper.np_dtype_to_tensor_dtype(value.dtype),
        data_location=onnx.TensorProto.EXTERNAL,
        external_data=[
            onnx.StringStringEntryProto(key=key, value=str(entry)) for key, entry in place.items()
        ],
    )
