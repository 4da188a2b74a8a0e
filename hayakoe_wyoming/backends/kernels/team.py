"""Threads that work through a table of calls together, in compiled code and without the GIL.

Each has the same share of every call, whose rows are thus in its own cache, and then takes what
the others have not started. So one that comes late or never is not waited for. The result does
not depend on who did what.
"""

import ctypes
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from hayakoe_wyoming.backends.kernels.call import LINE, Call, read_call
from hayakoe_wyoming.backends.kernels.code import (
    ADDRESS,
    INTEGER,
    Code,
    Integer,
    Integers,
    Variable,
)
from hayakoe_wyoming.backends.kernels.library import Library

MEMBER = "member"
_Member = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 7)
_YIELD = ctypes.cast(ctypes.CDLL(None).sched_yield, ctypes.c_void_p).value
_APART = 8  # int64s, so that no two counters share a cache line


def write_member(module: ir.Module) -> None:
    """Each call has a counter of the items started in each share, and one of all that are done."""
    code = Code(module, MEMBER, ADDRESS, ADDRESS, ADDRESS, *[INTEGER] * 4)
    table, counters, scratch, *integers = code.arguments
    calls, threads, own_share, give_way = (Integer(code, value) for value in integers)
    for index in code.range(0, calls):
        row = Integers(code, table) + index * len(Call._fields)
        call, started = read_call(row), Integers(code, counters) + index * (threads + 1) * _APART
        finished = Variable(code.integer(0))
        for turn in code.range(own_share, own_share + threads):
            share = turn % threads
            first, stop = (call.items * edge // threads for edge in (share, share + 1))
            for go_on_if in code.loop():
                item = first + (started + share * _APART).count_up(1)
                go_on_if(item < stop)
                code.call(call.kernel, row.value, item.value, scratch)
                finished.set(finished.get() + 1)
        done = started + threads * _APART
        done.count_up(finished.get())
        for go_on_if in code.loop():
            go_on_if(done.load_shared() < call.items)
            code.call(give_way)
    code.finish()


class Team:
    """The caller and up to `threads - 1` helpers."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._helpers = ThreadPoolExecutor(max(threads - 1, 1), "kernels")
        self._idle_memory: list[NDArray[np.float32]] = []

    @contextmanager
    def memory(self, floats: int) -> Iterator[int]:
        """An address to work at. The memory is kept, as fresh pages are slow to touch."""
        try:
            memory = self._idle_memory.pop()
        except IndexError:
            memory = aligned(0)
        if len(memory) < floats:
            del memory
            memory = aligned(floats)
        yield memory.ctypes.data
        self._idle_memory.append(memory)

    def run(self, library: Library, table: NDArray[np.int64], scratch: Sequence[int]) -> None:
        """`table` has a row for each call, and `scratch` an address for each thread."""
        threads = len(scratch)
        counters = np.zeros((len(table), threads + 1, _APART), np.int64)

        def join(share: int) -> None:
            addresses = table.ctypes.data, counters.ctypes.data, scratch[share]
            _Member(library.address(MEMBER))(*addresses, len(table), threads, share, _YIELD)

        try:
            for share in range(1, threads):
                self._helpers.submit(join, share)
        finally:  # the memory must not be let go while a helper may be at work in it
            join(0)


def aligned(floats: int) -> NDArray[np.float32]:
    memory = np.empty(floats + LINE, np.float32)
    return memory[-memory.ctypes.data // memory.itemsize % LINE :][:floats]
