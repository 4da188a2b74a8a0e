"""Keeps what was spoken lately, up to a size."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

_KEY_BYTES = 16_384  # a key holds a sentence's words and labels


class Cache:
    def __init__(self, megabytes: int) -> None:
        self._room = megabytes << 20
        self._limit = self._room
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: object, size: int = 0) -> None:
        size += _KEY_BYTES
        with self._lock:
            if key in self._entries or size > self._limit:
                return
            self._entries[key] = value, size
            self._room -= size
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
