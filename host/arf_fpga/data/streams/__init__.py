"""The synthetic streams of the papers: a generator, whose concept changes on a schedule."""

from typing import NamedTuple

ROWS = 1_000_000
_ABRUPT, _GRADUAL = 1, 25_000


class Drift(NamedTuple):
    """The widths of the changes, in rows."""

    outer_width: int  # between A and the others
    inner_width: int | None  # between B and C, if there is a C
    description: str


_GENERATORS = {"agrawal": "9 features, 2 classes", "led": "24 bits, 10 classes"}
_DRIFTS = {
    "abrupt-2": Drift(_ABRUPT, None, "2 concepts, abrupt changes"),
    "gradual-2": Drift(_GRADUAL, None, "2 concepts, gradual changes"),
    "abrupt-3": Drift(_ABRUPT, _ABRUPT, "3 concepts, abrupt changes"),
    "gradual-3": Drift(_GRADUAL, _GRADUAL, "3 concepts, gradual changes"),
    "mixed-3": Drift(_ABRUPT, _GRADUAL, "3 concepts, abrupt and gradual changes"),
}


class Stream(NamedTuple):
    generator: str
    drift: Drift

    @property
    def description(self) -> str:
        return f"{_GENERATORS[self.generator]}; {self.drift.description}"


STREAMS = {
    f"{generator}-{name}": Stream(generator, drift)
    for generator in _GENERATORS
    for name, drift in _DRIFTS.items()
}
