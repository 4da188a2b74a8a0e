"""Rewrites the published BERT graph to load and run faster, with the same numbers."""

import tempfile
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort

from hayakoe_wyoming.backends.onnx.bert_positions import narrow_position_tables
from hayakoe_wyoming.backends.onnx.bert_shapes import drop_unread, merge_repeats, shape_names
from hayakoe_wyoming.backends.onnx.runtime import BERT_GRAPH
from hayakoe_wyoming.backends.onnx.sessions import Session, session_options

_TRIAL_TOKENS = 12
_SHAPE_TRIAL_TOKENS = (3, 7, 300)  # the last is past where DeBERTa's position buckets bend


def export_bert(published: Path, folder: Path) -> None:
    """Moving the weights out first, and optimising afterwards, halves the peak memory."""
    path = folder / BERT_GRAPH
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        unpacked = Path(scratch, BERT_GRAPH)
        _resave(published, unpacked, ort.GraphOptimizationLevel.ORT_DISABLE_ALL)
        _resave(unpacked, path, ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
    plain = path.read_bytes()
    wanted, shapes = _observe(path, onnx.load_model_from_string(plain))
    # Sources export BERT in their own ways, so the rewrite stays only if it changes nothing.
    with suppress(Exception):
        model = onnx.load_model_from_string(plain)
        merge_repeats(model.graph, shapes)
        narrow_position_tables(model.graph, folder)
        drop_unread(model.graph)
        if np.array_equal(_features(_opened(path, model)), wanted):
            return
    path.write_bytes(plain)


def _observe(path: Path, model: onnx.ModelProto) -> tuple[np.ndarray, dict[str, Hashable]]:
    """Its features in the trial, and each shape that it takes note of at several lengths."""
    names = shape_names(model.graph)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = _opened(path, model)
    trials = [_run(session, tokens) for tokens in _SHAPE_TRIAL_TOKENS]
    return _features(session), {name: tuple(t[name].tobytes() for t in trials) for name in names}


def _opened(path: Path, model: onnx.ModelProto) -> Session:
    path.write_bytes(model.SerializeToString())
    return Session(path, 1, is_optimised=True)


def _features(session: Session) -> np.ndarray:
    return next(iter(_run(session, _TRIAL_TOKENS).values()))


def _run(session: Session, tokens: int) -> dict[str, np.ndarray]:
    ids = np.arange(tokens)[None] % _TRIAL_TOKENS + 1
    return session.run({"input_ids": ids, "attention_mask": np.ones_like(ids)})


def _resave(source: Path, target: Path, level: ort.GraphOptimizationLevel) -> None:
    options = session_options(1)
    options.graph_optimization_level = level
    options.enable_cpu_mem_arena = False
    options.optimized_model_filepath = str(target)
    weights = target.with_suffix(".weights").name
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", weights
    )
    options.add_session_config_entry("session.disable_prepacking", "1")
    ort.InferenceSession(source, options, ["CPUExecutionProvider"])
