"""Streams whose three concepts take turns much faster than those of the papers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.memory import MemoryTable
from arf_fpga.data.source import Source
from arf_fpga.data.streams import agrawal, led
from arf_fpga.specifying.from_source import Roles, infer_from_source
from arf_hdl.spec import Hardware, Learner, Spec

GENERATORS = ("rule", "agrawal", "led")
ROWS, _CONCEPTS = 60_000, 3
_RULE_FEATURES = 4


class Recurring(NamedTuple):
    """Each concept lasts `period` rows. The learner's seed also sets the rows."""

    generator: str
    period: int

    @property
    def name(self) -> str:
        return f"{self.generator}, every {self.period:,}"

    @property
    def key(self) -> str:
        return repr(self)

    def columns(self, seed: int) -> list[tuple[str, NDArray[Any]]]:
        """The label comes last."""
        concepts, random = np.arange(ROWS) // self.period % _CONCEPTS, np.random.default_rng(seed)
        if self.generator == "rule":
            x = random.uniform(-1, 1, (ROWS, _CONCEPTS * _RULE_FEATURES))
            a, b, c, d = x.reshape(ROWS, _CONCEPTS, _RULE_FEATURES)[np.arange(ROWS), concepts].T
            return [*((f"x{n}", column) for n, column in enumerate(x.T)), ("y", a + 2 * b * c + d / 2 > 0)]
        module: Any = {"agrawal": agrawal, "led": led}[self.generator]
        arrays = module.generate(concepts, module.CONCEPTS[_CONCEPTS], random)
        return [
            (
                name,
                np.array(module.CATEGORIES[name])[array.astype(int)] if name in module.CATEGORIES else array,
            )
            for name, array in zip(module.COLUMNS, arrays, strict=True)
        ]

    @contextmanager
    def open(self, learner: Learner, hardware: Hardware) -> Iterator[tuple[Spec, Source]]:
        source = MemoryTable(self.columns(learner.seed))
        yield infer_from_source(source, Roles(), learner, hardware), source
