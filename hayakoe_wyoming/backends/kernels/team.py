"""Threads that work through a table of calls together, in compiled code and without the GIL.

Each takes the next item, and starts it once all items of earlier calls are done. A thread that
comes late or never is not waited for, and the result does not depend on who did what.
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
_Member = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 5)
_DONE = LINE  # where the count of finished items lies, well apart from that of started ones
_YIELD = ctypes.cast(ctypes.CDLL(None).sched_yield, ctypes.c_void_p).value


def write_member(module: ir.Module) -> None:
    code = Code(module, MEMBER, ADDRESS, INTEGER, ADDRESS, INTEGER, ADDRESS)
    table, items, counts, give_way, scratch = code.arguments

    def wait_until_done(count: Integer) -> None:
        for go_on_if in code.loop():
            go_on_if((Integers(code, counts) + _DONE).load_shared() < count)
            code.call(Integer(code, give_way))

    row = Variable(Integers(code, table))
    for go_on_if in code.loop():
        item = Integers(code, counts).count_up()
        go_on_if(item < Integer(code, items))
        for seek_on_if in code.loop():
            seek_on_if(read_call(row.get()).stop_item < item + 1)
            row.set(row.get() + len(Call._fields))
        call = read_call(row.get())
        wait_until_done(call.first_item)
        code.call(call.kernel, row.get().value, (item - call.first_item).value, scratch)
        (Integers(code, counts) + _DONE).count_up()
    wait_until_done(Integer(code, items))
    code.finish()


class Team:
    """The caller and `threads - 1` helpers."""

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

    def run(self, library: Library, calls: Sequence[Call[int]], scratch: Sequence[int]) -> None:
        """`scratch` has an address for each thread."""
        table, counts = np.array(calls, np.int64), np.zeros(2 * _DONE, np.int64)

        def join(own_scratch: int) -> None:
            member, items = _Member(library.address(MEMBER)), calls[-1].stop_item
            member(table.ctypes.data, items, counts.ctypes.data, _YIELD, own_scratch)

        for address in scratch[1:]:
            self._helpers.submit(join, address)
        join(scratch[0])


def aligned(floats: int) -> NDArray[np.float32]:
    memory = np.empty(floats + LINE, np.float32)
    return memory[-memory.ctypes.data // memory.itemsize % LINE :][:floats]
