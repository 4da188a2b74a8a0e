"""Cuts a layer's work into items that keep every thread busy."""

from typing import NamedTuple

from hayakoe_wyoming.backends.kernels.call import Layout

_ENOUGH_EACH = 4  # with this many items a thread, an odd one matters little


class Shares(NamedTuple):
    items: int
    tiles: int
    tiles_per_item: int
    panels_per_item: int


def shares(layout: Layout, rows: int, dilation: int, threads: int) -> Shares:
    """Each run of tiles reads its weights anew, and each group of panels its inputs."""
    whole, rest = divmod(rows, layout.tile * dilation)
    tiles = whole * dilation + min(rest, dilation)
    runs = -(-tiles // layout.most_tiles)
    panels = [n for n in range(1, layout.most_panels + 1) if layout.panels % n == 0]
    while (items := runs * layout.panels // panels[-1]) % threads and (
        items < threads * _ENOUGH_EACH
    ):
        if len(panels) > 1 and 2 * tiles < (runs + 1) * layout.most_tiles:
            panels.pop()
        else:
            runs += 1
    each = -(-tiles // runs)
    each = min(each + each % 2, layout.most_tiles)
    return Shares(-(-tiles // each) * layout.panels // panels[-1], tiles, each, panels[-1])
