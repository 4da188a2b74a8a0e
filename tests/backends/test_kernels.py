"""Compiled layers against plain NumPy, for each width of vector that this host can run."""

import ctypes
import mmap
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from llvmlite import binding

from hayakoe_wyoming.backends.kernels.blocking import Blocking
from hayakoe_wyoming.backends.kernels.convolution import Convolution
from hayakoe_wyoming.backends.kernels.cpu import Cpu, host_cpu
from hayakoe_wyoming.backends.kernels.sharing import shares
from hayakoe_wyoming.backends.kernels.team import Team
from hayakoe_wyoming.backends.onnx.graph import Graph
from hayakoe_wyoming.backends.onnx.program import Program
from hayakoe_wyoming.backends.onnx.recorder import Recorder
from tests.sound import agreement_db

HOST = host_cpu()
CPUS = {"host": HOST}
if HOST.triple.startswith("x86"):
    CPUS["sse2"] = Cpu(HOST.triple, "x86-64", "")
if HOST.lanes == 16:
    CPUS["avx2"] = Cpu(HOST.triple, "x86-64-v3", "+avx")
on_each_cpu = pytest.mark.parametrize("cpu", CPUS.values(), ids=CPUS)
LENGTHS = (1, 2, 9, 10, 11, 33, 121, 700)


@pytest.fixture(autouse=True)
def fenced_memory(monkeypatch):
    """Memory starts as NaN and ends at a forbidden page, so that no stray access goes unseen."""

    def fenced(floats):
        size = -(-floats * 4 // mmap.PAGESIZE) * mmap.PAGESIZE
        memory = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), np.float32)[: size // 4]
        memory[:] = np.nan
        fence = ctypes.c_void_p(memory.ctypes.data + size)
        assert not ctypes.CDLL(None).mprotect(fence, mmap.PAGESIZE, 0)
        return memory[len(memory) - floats :]

    for module in ("kernels.team", "kernels.chain", "onnx.program"):
        monkeypatch.setattr(f"hayakoe_wyoming.backends.{module}.aligned", fenced)


def record(folder, cpu, width, network, most_points=20):
    graph = Graph(folder / "stage", cpu)
    recorder = Recorder(graph, most_points)
    graph.save([network(recorder, recorder.input("x", width)).name])
    return folder / "stage"


def rows(length, width):
    return np.random.default_rng(length).standard_normal((length, width), np.float32)


def weights(inputs, outputs, kernel):
    random = np.random.default_rng(kernel)
    weight = random.normal(0, (inputs * kernel) ** -0.5, (outputs, inputs, kernel))
    return weight, random.normal(size=outputs)


def direct(x, weight, bias, dilation=1):
    reach = weight.shape[2] // 2 * dilation
    padded = np.pad(x, [(reach, reach), (0, 0)])
    taps = range(weight.shape[2])
    return bias + sum(padded[tap * dilation :][: len(x)] @ weight[:, :, tap].T for tap in taps)


def residual_block(width, hidden, kernel):
    """As recorded, and in NumPy."""
    first, second = weights(width, hidden, kernel), weights(hidden, width, kernel)

    def network(ops, x):
        return ops.conv(ops.leaky_relu(ops.conv(x, *first, 3), 0.1), *second) + x + x

    def plain(x):
        middle = direct(x, *first, 3)
        return direct(np.maximum(middle, middle * 0.1), *second) + 2 * x

    return network, plain


@on_each_cpu
@pytest.mark.parametrize(
    ("width", "hidden", "kernel"),
    [(16, 32, 11), (1, 6, 7), (67, 20, 1), (192, 256, 5), (256, 256, 3), (8, 8, 21)],
)
def test_convolutions_pad_with_zeros_at_every_length(tmp_path, cpu, width, hidden, kernel):
    network, plain = residual_block(width, hidden, kernel)
    program = Program(record(tmp_path, cpu, width, network), Team(2))
    for length in LENGTHS:
        x = rows(length, width)
        assert agreement_db(program.run({"x": x})[0], plain(x)) > 60


@pytest.mark.parametrize("lanes", [4, 16], ids=["neon", "avx512"])
@pytest.mark.parametrize(("width", "hidden"), [(32, 48), (256, 256)], ids=["narrow", "wide"])
def test_the_blocks_of_cpus_with_more_registers(tmp_path, monkeypatch, lanes, width, hidden):
    """LLVM fits them to this host, whatever it has."""
    monkeypatch.setattr(Cpu, "lanes", lanes)
    monkeypatch.setattr(Cpu, "registers", 32)
    network, plain = residual_block(width, hidden, 3)
    program = Program(record(tmp_path, HOST, width, network), Team(1))
    for length in range(5, 260, 10):  # every number of leftover tiles
        x = rows(length, width)
        assert agreement_db(program.run({"x": x})[0], plain(x)) > 60


@on_each_cpu
@pytest.mark.parametrize(("heads", "width", "sharpness"), [(2, 96, 0.1), (3, 7, 20)])
def test_attention_with_relative_positions(tmp_path, cpu, heads, width, sharpness):
    relative = np.random.default_rng(0).normal(size=(2, 9, width))
    stem = record(
        tmp_path, cpu, 3 * heads * width, lambda ops, x: ops.attention(x, heads, relative)
    )
    program = Program(stem, Team(2))
    for length in LENGTHS[:-1]:
        x = rows(length, 3 * heads * width)
        x[:, : heads * width] *= sharpness
        query, key, value = x.reshape(length, 3, heads, width).transpose(1, 2, 0, 3)
        offsets = np.arange(length) - np.arange(length)[:, None]
        keys, values = relative[:, offsets.clip(-4, 4) + 4] * (abs(offsets) <= 4)[..., None]
        scores = np.einsum("hqc,hqkc->hqk", query, key[:, None] + keys)
        shares = np.exp(scores - scores.max(2, keepdims=True))
        shares /= shares.sum(2, keepdims=True)
        wanted = np.einsum("hqk,hqkc->qhc", shares, value[:, None] + values).reshape(length, -1)
        assert agreement_db(program.run({"x": x})[0], wanted) > 100


@on_each_cpu
@pytest.mark.parametrize("width", [6, 192])
def test_layer_norm(tmp_path, cpu, width):
    layer, (gain, bias) = weights(width, width, 1), rows(2, width)
    stem = record(
        tmp_path, cpu, width, lambda ops, x: ops.layer_norm(ops.conv(x, *layer), gain, bias)
    )
    assert not list(tmp_path.glob("*.onnx"))
    y = direct(x := rows(300, width), *layer)
    wanted = (y - y.mean(1, keepdims=True)) / np.sqrt(y.var(1, keepdims=True) + 1e-5) * gain + bias
    assert agreement_db(Program(stem, Team(2)).run({"x": x})[0], wanted) > 120


def test_any_rows_equal_that_part_of_the_whole(tmp_path):
    def network(ops, x):
        wide = ops.unfold(ops.conv(x, *weights(20, 48, 3)), 3)
        return residual_block(16, 24, 7)[0](ops, wide)

    program, random = (
        Program(record(tmp_path, HOST, 20, network), Team(3)),
        np.random.default_rng(0),
    )
    for length in LENGTHS:
        x = rows(length, 20)
        whole = residual_block(16, 24, 7)[1](direct(x, *weights(20, 48, 3)).reshape(-1, 16))
        for _ in range(20):
            start, stop = sorted(random.choice(len(whole) + 1, 2, replace=False).tolist())
            assert (
                agreement_db(program.run({"x": x}, range(start, stop))[0], whole[start:stop]) > 60
            )


def test_any_threads_and_callers_give_the_same_bits(tmp_path):
    stem = record(tmp_path, HOST, 192, residual_block(192, 256, 5)[0])
    inputs = [{"x": rows(length, 192)} for length in LENGTHS * 5]
    alone = list(map(Program(stem, Team(1)).run, inputs))
    for threads in (2, 3, 8):
        with ThreadPoolExecutor(3) as callers:
            together = callers.map(Program(stem, Team(threads)).run, inputs)
        assert all(map(np.array_equal, together, alone))


def test_a_value_that_is_not_a_number_stays_one(tmp_path):
    program = Program(record(tmp_path, HOST, 16, residual_block(16, 16, 3)[0]), Team(1))
    x = rows(200, 16)
    x[100, 0] = np.nan
    assert np.isnan(program.run({"x": x})[0][99]).all()
    assert np.isfinite(program.run({"x": rows(200, 16)})[0]).all()


def test_a_helper_that_never_comes_is_not_waited_for(tmp_path):
    network, plain = residual_block(16, 16, 3)
    program = Program(record(tmp_path, HOST, 16, network), team := Team(2))
    reading, writing = os.pipe()
    team._helpers.submit(os.read, reading, 1)
    try:
        assert agreement_db(program.run({"x": rows(700, 16)})[0], plain(rows(700, 16))) > 60
    finally:
        os.close(writing)


def test_kernels_compile_for_a_raspberry_pi(tmp_path):
    def network(ops, x):
        attended = ops.attention(ops.conv(x, *weights(64, 192, 1)), 2, np.ones((2, 9, 32)))
        return ops.layer_norm(ops.conv(attended, *weights(64, 64, 5)), *rows(2, 64))

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    stem = record(tmp_path, Cpu("aarch64-unknown-linux-gnu", "cortex-a72", "+neon"), 64, network)
    assert stem.with_suffix(".o").read_bytes()[18] == 183  # ELF's number for AArch64


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from([(1, 16, 7), (128, 128, 11), (768, 192, 5), (2048, 512, 3), (136, 132, 3)]),
    st.integers(1, 90_000),
    st.integers(1, 9),
    st.integers(1, 8),
)
def test_items_cover_the_work_and_fit_their_scratch(shape, length, dilation, threads):
    layout = Convolution(Blocking(shape, 20, HOST), 1).layout
    cut = shares(layout, length, dilation, threads)
    starts = [t // dilation * dilation * layout.tile + t % dilation for t in range(cut.tiles)]
    covered = {start + step * dilation for start in starts for step in range(layout.tile)}
    assert covered.issuperset(range(length))
    assert cut.tiles_per_item <= layout.most_tiles
    assert cut.panels_per_item <= layout.most_panels
    assert cut.items * cut.panels_per_item == -(-cut.tiles // cut.tiles_per_item) * layout.panels
