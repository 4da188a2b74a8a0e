"""The heart of every matrix product: a block of sums that stays in registers."""

from collections.abc import Sequence

from hayakoe_wyoming.backends.kernels.code import Code, Floats, Variable


class Sums:
    """`rows` rows of `vectors` vectors, all zero at first. In memory they lie row after row."""

    def __init__(self, code: Code, rows: int, vectors: int, lanes: int) -> None:
        self._lanes, self._vectors = lanes, vectors
        self._sums = [Variable(code.vector(0, lanes)) for _ in range(rows * vectors)]

    def add_outer_product(self, column: Sequence[Floats], row: Floats) -> None:
        lanes, sums = self._lanes, iter(self._sums)
        vectors = [(row + index * lanes).load(lanes) for index in range(self._vectors)]
        for place in column:
            factor = place.broadcast(lanes)
            for vector in vectors:
                total = next(sums)
                total.set(total.get().plus_product(factor, vector))

    def load(self, source: Floats) -> None:
        for index, total in enumerate(self._sums):
            total.set((source + index * self._lanes).load(self._lanes))

    def store(self, target: Floats) -> None:
        for index, total in enumerate(self._sums):
            (target + index * self._lanes).store(total.get())
