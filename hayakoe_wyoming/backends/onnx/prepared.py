"""The folder of prepared graphs: a disposable cache, keyed by source file and builder."""

import json
import logging
import os
import subprocess
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
import onnxruntime as ort

from hayakoe_wyoming.backends.host import require_memory
from hayakoe_wyoming.backends.kernels.cpu import host_cpu
from hayakoe_wyoming.errors import DeviceError, ModelError
from hayakoe_wyoming.voices.bert import BertFiles
from hayakoe_wyoming.voices.store import Store
from hayakoe_wyoming.voices.voice import Voice

_LOGGER = logging.getLogger(__name__)
_PACKAGE = Path(__file__).parents[2]
_STAMP = "stamp.json"
_BUILDER_BYTES = 100 << 20


class Prepared:
    def __init__(self, folder: Path) -> None:
        self._store = Store(folder)

    def bert(self, files: BertFiles) -> Path:
        return self._ensure("bert", "BERT", files.model, files.fingerprint, files.model)

    def voice(self, voice: Voice) -> Path:
        return self._ensure(
            "voice", voice.name, voice.location, voice.fingerprint, voice.checkpoint
        )

    def discard(self, folder: Path) -> None:
        self._store.delete(folder.name)

    def tidy(self) -> None:
        for folder in self._store.folder.glob("[!.]*"):
            if (stamp := _stamp(folder)) and not Path(stamp["source"]).exists():
                self.discard(folder)

    def _ensure(self, kind: str, name: str, source: Path, fingerprint: str, weights: Path) -> Path:
        folder = self._store.folder / f"{kind}-{zlib.crc32(os.fsencode(source)):08x}"
        stamp = {"source": str(source), "fingerprint": fingerprint, "builder": _builder()}
        if _stamp(folder) == stamp:
            return folder
        require_memory(weights.stat().st_size * 5 // 4 + _BUILDER_BYTES, f"Preparing {name}")
        with self._store.locked():
            if _stamp(folder) != stamp:  # another process may have made it meanwhile
                _LOGGER.info("Preparing %s for this host; this happens once", name)
                self.tidy()
                with self._store.staged(folder.name, os.urandom(8)) as stage:
                    _build(kind, name, source, stage)
                    (stage / _STAMP).write_text(json.dumps(stamp))
        return folder


def _stamp(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / _STAMP).read_bytes()))
    return {}


@cache
def _builder() -> str:
    """Changes with the code that writes the graphs, so no version number can be forgotten."""
    folders = ("network", "backends/onnx", "backends/kernels")
    sources = sorted(path for folder in folders for path in (_PACKAGE / folder).glob("*.py"))
    digest = zlib.crc32(b"".join(path.read_bytes() for path in sources))
    return (
        f"{digest:08x} onnxruntime {ort.__version__} llvmlite {llvmlite.__version__} {host_cpu()}"
    )


def _build(kind: str, name: str, source: Path, folder: Path) -> None:
    """In a child process, so that this one never holds the peak."""
    with subprocess.Popen(
        [sys.executable, "-m", f"{__package__}.builder", kind, source, folder],
        stdin=subprocess.PIPE,  # closes when we die, which ends the child
        stdout=subprocess.PIPE,
        cwd=_PACKAGE.parent,
        env=os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536"},  # glibc returns what is freed
        start_new_session=True,  # Ctrl-C is ours to report
    ) as child:
        assert child.stdout is not None
        try:
            message = child.stdout.read().decode(errors="replace").strip()
            child.wait()
        finally:
            child.kill()
    if child.returncode < 0:
        raise DeviceError(f"Preparing {name} was killed, most likely for lack of memory.")
    if child.returncode:
        raise ModelError(message or f"Preparing {name} failed.")
