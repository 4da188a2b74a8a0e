"""Just enough of a language to write kernels in Python.

Running a kernel's Python records it as LLVM instructions. Python's own loops are thus unrolled,
and `Code.range` and `Code.when` become the machine's loops and branches.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from llvmlite import ir

INTEGER, ADDRESS = ir.IntType(64), ir.PointerType()
_FLOAT, _LANE, _VOID = ir.FloatType(), ir.IntType(32), ir.VoidType()


class Code:
    """The body of one function, which takes integers and addresses and returns nothing."""

    def __init__(self, module: ir.Module, name: str, *parameters: ir.Type) -> None:
        function = ir.Function(module, ir.FunctionType(_VOID, parameters), name)
        function.attributes.add("nounwind")
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.arguments = function.args

    def finish(self) -> None:
        self.builder.ret_void()

    def integer(self, value: "Integer | int") -> "Integer":
        return value if isinstance(value, Integer) else Integer(self, INTEGER(value))

    def vector(self, value: float, lanes: int) -> "Vector":
        return Vector(self, ir.VectorType(_FLOAT, lanes)([float(value)] * lanes))

    def intrinsic(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        module = self.builder.module
        function = module.globals.get(name) or ir.Function(module, kind, name)
        return self.builder.call(function, arguments)

    def call(self, address: "Integer", *arguments: ir.Value) -> None:
        kind = ir.FunctionType(_VOID, [argument.type for argument in arguments])
        self.builder.call(self.builder.inttoptr(address.value, kind.as_pointer()), arguments)

    def zeros(self, count: int) -> "Floats":
        """A constant array."""
        module, kind = self.builder.module, ir.ArrayType(_FLOAT, count)
        array = ir.GlobalVariable(module, kind, module.get_unique_name("zeros"))
        array.initializer, array.global_constant, array.linkage = kind(None), True, "private"
        return Floats(self, self.builder.bitcast(array, ADDRESS))

    def when(self, condition: ir.Value) -> Any:
        return self.builder.if_then(condition)

    def loop(self) -> Iterator[Any]:
        """Yields once, a function that leaves the loop unless its argument is true."""
        builder = self.builder
        head, end = builder.append_basic_block(), builder.append_basic_block()

        def go_on_if(condition: ir.Value) -> None:
            rest = builder.append_basic_block()
            builder.cbranch(condition, rest, end)
            builder.position_at_end(rest)

        builder.branch(head)
        builder.position_at_end(head)
        yield go_on_if
        builder.branch(head)
        builder.position_at_end(end)

    def range(
        self, start: "Integer | int", stop: "Integer | int", step: int = 1
    ) -> Iterator["Integer"]:
        index = Variable(self.integer(start))
        for go_on_if in self.loop():
            now = index.get()
            go_on_if(now < stop)
            yield now
            index.set(now + step)


@dataclass(frozen=True)
class Integer:
    code: Code
    value: ir.Value

    def __add__(self, other: "Integer | int") -> "Integer":
        return self._apply(self.code.builder.add, other)

    def __sub__(self, other: "Integer | int") -> "Integer":
        return self._apply(self.code.builder.sub, other)

    def __mul__(self, other: "Integer | int") -> "Integer":
        return self._apply(self.code.builder.mul, other)

    def __floordiv__(self, other: "Integer | int") -> "Integer":
        """Neither may be negative."""
        return self._apply(self.code.builder.udiv, other)

    def __mod__(self, other: "Integer | int") -> "Integer":
        return self._apply(self.code.builder.urem, other)

    def __lt__(self, other: "Integer | int") -> ir.Value:
        return self.code.builder.icmp_signed("<", self.value, self.code.integer(other).value)

    def __gt__(self, other: "Integer | int") -> ir.Value:
        return self.code.integer(other) < self

    def is_index(self, count: "Integer") -> ir.Value:
        return self.code.builder.icmp_unsigned("<", self.value, count.value)

    def at_most(self, other: "Integer | int") -> "Integer":
        return either(self < other, self, self.code.integer(other))

    def floats(self) -> "Floats":
        return Floats(self.code, self.code.builder.inttoptr(self.value, ADDRESS))

    def _apply(self, operation: Any, other: "Integer | int") -> "Integer":
        return Integer(self.code, operation(self.value, self.code.integer(other).value))


@dataclass(frozen=True)
class Vector:
    code: Code
    value: ir.Value

    @property
    def lanes(self) -> int:
        return int(self.value.type.count)

    def __add__(self, other: "Vector | float") -> "Vector":
        return Vector(self.code, self.code.builder.fadd(self.value, self._like(other).value))

    def __sub__(self, other: "Vector | float") -> "Vector":
        return Vector(self.code, self.code.builder.fsub(self.value, self._like(other).value))

    def __mul__(self, other: "Vector | float") -> "Vector":
        return Vector(self.code, self.code.builder.fmul(self.value, self._like(other).value))

    def reciprocal(self) -> "Vector":
        return Vector(self.code, self.code.builder.fdiv(self._like(1).value, self.value))

    def sqrt(self) -> "Vector":
        return self._intrinsic("sqrt", self)

    def plus_product(self, left: "Vector", right: "Vector | float") -> "Vector":
        return self._intrinsic("fmuladd", left, self._like(right), self)

    def at_least(self, other: "Vector | float") -> "Vector":
        bound = self._like(other)
        return either(self.code.builder.fcmp_ordered(">", self.value, bound.value), self, bound)

    def bits_shifted_left(self, count: int) -> "Vector":
        builder, kind = self.code.builder, ir.VectorType(_LANE, self.lanes)
        bits = builder.shl(builder.bitcast(self.value, kind), kind([count] * self.lanes))
        return Vector(self.code, builder.bitcast(bits, self.value.type))

    def shuffled(self, lanes: list[int]) -> "Vector":
        mask = ir.VectorType(_LANE, len(lanes))(lanes)
        return Vector(self.code, self.code.builder.shuffle_vector(self.value, self.value, mask))

    def _like(self, other: "Vector | float") -> "Vector":
        return other if isinstance(other, Vector) else self.code.vector(other, self.lanes)

    def _intrinsic(self, name: str, *operands: "Vector") -> "Vector":
        name, values = f"llvm.{name}.v{self.lanes}f32", [operand.value for operand in operands]
        return Vector(self.code, self.code.intrinsic(name, self.value.type, *values))


@dataclass(frozen=True)
class Floats:
    """The address of float32s."""

    code: Code
    value: ir.Value

    def __add__(self, count: Integer | int) -> "Floats":
        offset = self.code.integer(count).value
        return Floats(self.code, self.code.builder.gep(self.value, [offset], source_etype=_FLOAT))

    def load(self, lanes: int) -> Vector:
        kind = ir.VectorType(_FLOAT, lanes)
        return Vector(self.code, self.code.builder.load(self.value, align=4, typ=kind))

    def broadcast(self, lanes: int) -> Vector:
        return self.load(1).shuffled([0] * lanes)

    def store(self, vector: Vector) -> None:
        self.code.builder.store(vector.value, self.value, align=4)

    def prefetch(self) -> None:
        """For reading, into the second-level cache."""
        self.code.intrinsic("llvm.prefetch.p0", _VOID, self.value, *map(_LANE, (0, 2, 1)))


@dataclass(frozen=True)
class Integers:
    """The address of int64s."""

    code: Code
    value: ir.Value

    def __add__(self, count: Integer | int) -> "Integers":
        offset = self.code.integer(count).value
        address = self.code.builder.gep(self.value, [offset], source_etype=INTEGER)
        return Integers(self.code, address)

    def load(self) -> Integer:
        return Integer(self.code, self.code.builder.load(self.value, typ=INTEGER))

    def load_shared(self) -> Integer:
        """Also sees all that the threads which counted it up had written."""
        value = self.code.builder.load_atomic(self.value, "acquire", 8, typ=INTEGER)
        return Integer(self.code, value)

    def count_up(self, step: Integer | int) -> Integer:
        """Returns the count before."""
        amount = self.code.integer(step).value
        before = self.code.builder.atomic_rmw("add", self.value, amount, "acq_rel")
        return Integer(self.code, before)


Kind = TypeVar("Kind", Integer, Vector, Floats)


class Variable(Generic[Kind]):
    """A value that a machine loop or branch changes. LLVM keeps it in a register."""

    def __init__(self, first: Kind) -> None:
        self._first: Kind = first
        builder = first.code.builder
        with builder.goto_entry_block():
            self._slot = builder.alloca(first.value.type)
        self.set(first)

    def get(self) -> Kind:
        return replace(self._first, value=self._first.code.builder.load(self._slot))

    def set(self, new: Kind) -> None:
        new.code.builder.store(new.value, self._slot)


def either(condition: ir.Value, if_true: Kind, if_false: Kind) -> Kind:
    chosen = if_true.code.builder.select(condition, if_true.value, if_false.value)
    return replace(if_true, value=chosen)
