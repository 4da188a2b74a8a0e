"""An .htsvoice file's duration model. The HTS engine uses it but does not tell its result."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STATES = 5


class DurationModel:
    def __init__(self, path: Path) -> None:
        header, _, body = path.read_bytes().partition(b"[DATA]\n")
        fields = dict(re.findall(r"^(\w+):(.*)$", header.decode(), re.MULTILINE))

        def section(name: str) -> bytes:
            first, last = map(int, fields[name].split("-"))
            return body[first : last + 1]

        self._leaves = np.frombuffer(section("DURATION_PDF")[4:], "<f4").reshape(-1, 2, _STATES)
        tree = section("DURATION_TREE").decode()
        questions = {
            name: re.findall(r'"(.*?)"', patterns)
            for name, patterns in re.findall(r"^QS (\S+) (.*)$", tree, re.MULTILINE)
        }
        self._nodes = {
            node: (questions[question], no, yes)
            for node, question, no, yes in re.findall(
                r"^ *(-?\d+) +(\S+) +(\S+) +(\S+)", tree, re.MULTILINE
            )
        }

    def states(self, label: str) -> NDArray[np.float32]:
        """The mean and the variance of each state's frames, [2, states]."""
        node = "0"
        while node in self._nodes:
            patterns, no, yes = self._nodes[node]
            node = yes if any(fnmatchcase(label, pattern) for pattern in patterns) else no
        leaf: NDArray[np.float32] = self._leaves[int(node.strip('"').rpartition("_")[2]) - 1]
        return leaf
