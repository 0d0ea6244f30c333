"""The inputs that are timed. Each is large in one way."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Input(NamedTuple):
    """Each class is a Gaussian cloud."""

    rows: int = 20_000
    features: int = 20
    classes: int = 3
    trees: int = 10

    def table(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        random = np.random.default_rng(0)
        y = random.integers(self.classes, size=self.rows)
        centres = random.normal(size=(self.classes, self.features))
        return (centres[y] + random.normal(size=(self.rows, self.features))).round(4), y

    def write_csv(self, path: Path) -> None:
        header = ",".join([*(f"x{n}" for n in range(self.features)), "label"])
        np.savetxt(path, np.column_stack(self.table()), "%g", ",", header=header, comments="")


INPUTS = {
    "100 rows": Input(rows=100, features=4, classes=2),
    "1,000,000 rows": Input(rows=1_000_000, features=8),
    "500 features": Input(features=500),
    "100 classes": Input(classes=100),
    "300 trees": Input(trees=300),
}
