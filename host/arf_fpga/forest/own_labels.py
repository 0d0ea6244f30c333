"""The classes as the user's program spells them: 3, "3" or True."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.checkpoint.manifest import LabelValue
from arf_fpga.data.cells import to_number, to_text, to_truth


class OwnLabels:
    """`values` has a label for each class's text: a guess, until the user's own is adopted."""

    def __init__(self, texts: Sequence[str], saved: Sequence[Any] | None = None) -> None:
        self.values: list[Any] = list(saved or ())
        self.indexes: dict[Any, int] = {}  # of the labels that were adopted
        self._are_guesses = saved is None
        self.follow(texts)

    def follow(self, texts: Sequence[str]) -> None:
        """Take up the classes that are new."""
        self._texts = texts
        are_texts = any(isinstance(value, str) for value in self.values)
        self.values += (texts if are_texts else _as_values(texts))[len(self.values) :]

    def adopt(self, index: int, label: Any) -> None:
        if self._are_guesses and isinstance(label, str):
            self.values = list(self._texts)
        self._are_guesses = False
        self.values[index], self.indexes[label] = label, index

    def array(self) -> NDArray[Any]:
        """Of objects, unless all are words, all numbers or all booleans."""
        kinds = {np.asarray(value).dtype.kind for value in self.values}
        return np.array(self.values or [None], None if len(kinds) == 1 else object)  # no class yet: None

    def sorted_order(self) -> list[int]:
        """The classes by their labels, as scikit-learn orders them. Words follow numbers."""
        keys = [(isinstance(value, str), value) for value in self.values]
        try:
            return sorted(range(len(keys)), key=keys.__getitem__)
        except TypeError:  # such as the members of an Enum
            return list(range(len(keys)))

    def storable(self) -> list[LabelValue] | None:
        """The labels as JSON can hold them, or else the texts of their classes; None for mere guesses."""
        return None if self._are_guesses else list(map(_storable, self.values, self._texts))


def _storable(label: Any, text: str) -> LabelValue:
    value = label.item() if isinstance(label, np.generic) else label
    return value if type(value) in (bool, int, str) or (type(value) is float and isfinite(value)) else text


def _as_values(texts: Sequence[str]) -> list[Any]:
    """Booleans or numbers if all classes are, as a data frame would hold them; otherwise the texts."""
    truths = [to_truth(text) for text in texts]
    if truths in ([False, True], [True, False]):
        return truths
    numbers = [number for text in texts if (number := to_number(text)) is not None and np.isfinite(number)]
    if len(set(numbers)) < len(texts):
        return list(texts)
    whole = all(
        number.is_integer() and to_text(number) == text for number, text in zip(numbers, texts, strict=True)
    )
    return [int(number) for number in numbers] if whole else numbers
