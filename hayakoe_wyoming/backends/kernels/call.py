"""What a kernel is, and what it is told about one layer's work."""

from typing import Generic, NamedTuple, Protocol, TypeVar

from llvmlite import ir

from hayakoe_wyoming.backends.kernels.code import ADDRESS, INTEGER, Code, Floats, Integer, Integers

Number = TypeVar("Number")
MOST_ADDENDS = 2
LINE = 16  # the floats in a cache line


class Layout(NamedTuple):
    """All that must be known of a kernel to share out its work.

    Its output is cut into tiles of rows and panels of channels. An item is some of each.
    """

    name: str
    inputs: int  # channels
    outputs: int
    reach: int | None  # the taps each way that a row reads; None for every row
    tile: int  # rows
    most_tiles: int  # in an item
    panels: int = 1
    most_panels: int = 1
    scratch: int = 0  # the floats that a thread needs
    scratch_per_row: int = 0


class Call(NamedTuple, Generic[Number]):
    """A row of int64s. Rows of tensors are counted from the first one to be made."""

    kernel: Number  # addresses
    weights: Number
    x: Number
    y: Number
    items: Number
    tiles: Number
    tiles_per_item: Number
    panels_per_item: Number
    dilation: Number
    x_lead: Number  # the rows of x before the first to be made
    x_rows: Number  # any other row counts as zeros
    y_rows: Number
    addends: Number  # how many of the next two addresses hold rows to add to y
    first_addend: Number
    second_addend: Number


def read_call(row: Integers) -> Call[Integer]:
    return Call(*((row + index).load() for index in range(len(Call._fields))))


class Item:
    """The start of every kernel: a function of a call, an item's number and scratch memory."""

    def __init__(self, module: ir.Module, layout: Layout) -> None:
        self.code = code = Code(module, layout.name, ADDRESS, INTEGER, ADDRESS)
        row, number, scratch = code.arguments
        self.call = call = read_call(Integers(code, row))
        self.scratch = Floats(code, scratch)
        groups = code.integer(layout.panels) // call.panels_per_item
        self.first_tile = Integer(code, number) // groups * call.tiles_per_item
        self.tiles = call.tiles_per_item.at_most(call.tiles - self.first_tile)
        self.first_panel = Integer(code, number) % groups * call.panels_per_item
        self.panels = call.panels_per_item


class Kernel(Protocol):
    @property
    def layout(self) -> Layout:
        """Its name tells it from every kernel that is written differently."""

    def write(self, item: Item) -> None: ...
