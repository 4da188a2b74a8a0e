"""Times hayakoe 1.3.1, in its own environment: `upstream_timer.py MODELS VOICE DEVICE`.

Answers each line of standard input with a line of JSON: [seconds since the request, seconds of
audio] for each chunk.
"""

import json
import os
import sys
import time

import onnxruntime


def keep_to_allowed_cores() -> None:
    """Left alone, ONNX Runtime pins a thread to every core of the machine."""
    plain, cores = onnxruntime.SessionOptions, len(os.sched_getaffinity(0))

    def options() -> onnxruntime.SessionOptions:
        limited = plain()
        limited.intra_op_num_threads = cores
        return limited

    if cores < os.cpu_count():
        onnxruntime.SessionOptions = options


def main(models: str, name: str, device: str) -> None:
    if device == "cpu":
        sys.modules["torch"] = None  # as in its CPU install; importing it would add 300 MB
    keep_to_allowed_cores()
    from hayakoe import TTS

    engine = TTS(device, bert_source=models).load(name, source=models)
    voice = engine.prepare(warmup=device != "cpu").speakers[name]
    for line in sys.stdin:
        start = time.perf_counter()
        chunks = [
            (time.perf_counter() - start, len(chunk.data) / voice.sampling_rate)
            for chunk in voice.stream(line.strip())
        ]
        print(json.dumps(chunks), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
