"""The child process that prepares graphs: `builder bert|voice SOURCE FOLDER`.

On failure it prints the cause and exits with 1.
"""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from hayakoe_wyoming.backends.onnx.export import export_voice
from hayakoe_wyoming.backends.onnx.export_bert import export_bert
from hayakoe_wyoming.errors import HayakoeError
from hayakoe_wyoming.voices.voice import read_voice


def main(kind: str, source: Path, folder: Path) -> int:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(OSError):  # if memory runs out, the kernel should take us and not the server
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        if kind == "bert":
            export_bert(source, folder)
        else:
            export_voice(read_voice(source, source.name), folder)
        for path in folder.iterdir():  # a power cut must not leave a stamp over empty files
            with path.open("rb") as file:
                os.fsync(file.fileno())
    except HayakoeError as error:
        print(error)
    except Exception as error:
        cause = " ".join(str(error).split())
        print(f"{source} could not be prepared: {cause}. Check the file and the free disk space.")
    else:
        return 0
    return 1


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
