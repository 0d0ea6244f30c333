"""Agrawal, Imielinski and Swami's loan applicants, with MOA's ranges and noise."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.streams.one_hot import Bits

COLUMNS = ["salary", "commission", "age", "elevel", "car", "zipcode", "hvalue", "hyears", "loan", "class"]
CATEGORIES = {
    "elevel": [f"level{level}" for level in range(5)],
    "car": [f"car{make}" for make in range(1, 21)],
    "zipcode": [f"zipcode{area}" for area in range(1, 10)],
    "class": ["groupA", "groupB"],
}
CONCEPTS = {2: (1, 2), 3: (1, 7, 4)}  # the numbers of the paper's functions
# The 82 features of Wu et al. and Ridder. A value outside these sets none of its column's bits.
BITS = {
    "salary": Bits(range(2, 16), step=10_000),
    "commission": Bits(range(7), step=10_000),
    "age": Bits(range(2, 9), step=10),
    "elevel": Bits(CATEGORIES["elevel"]),
    "car": Bits(CATEGORIES["car"][:-1]),
    "zipcode": Bits(CATEGORIES["zipcode"][:-1]),
    "hvalue": Bits(range(15), step=10_000),
    "hyears": Bits(range(1, 3), step=10),
    "loan": Bits(range(5), step=100_000),
}

_NOISE = 0.05
# Group A earns from this salary to 50,000 more. By age (under 40, under 60, older), then by education.
_FUNCTION_2_FLOOR = 1000 * np.array([50, 75, 25])
_FUNCTION_4_FLOOR = 1000 * np.array([[25, 25, 50, 50, 50], [75, 50, 50, 50, 75], [25, 25, 50, 50, 50]])


def generate(
    concepts: NDArray[np.intp], functions: Sequence[int], random: np.random.Generator
) -> list[NDArray[Any]]:
    rows = len(concepts)
    salary = random.uniform(20_000, 150_000, rows)
    commission = np.where(salary < 75_000, random.uniform(10_000, 75_000, rows), 0)
    age = random.integers(20, 81, rows)
    elevel, car, zipcode = (random.integers(len(CATEGORIES[name]), size=rows) for name in COLUMNS[3:6])
    typical_hvalue = (9 - zipcode) * 100_000
    hvalue = typical_hvalue * random.uniform(0.5, 1.5, rows)
    hyears = random.integers(1, 31, rows)
    loan = random.uniform(0, 500_000, rows)

    def earns_from(floor: NDArray[np.int64]) -> NDArray[np.bool_]:
        return (floor <= salary) & (salary <= floor + 50_000)

    age_group = np.digitize(age, [40, 60])
    in_group_a = {
        1: age_group != 1,
        2: earns_from(_FUNCTION_2_FLOOR[age_group]),
        4: earns_from(_FUNCTION_4_FLOOR[age_group, elevel]),
        7: 2 * (salary + commission) / 3 - loan / 5 > 20_000,
    }
    label = ~np.choose(concepts, [in_group_a[function] for function in functions])

    def perturb(values: NDArray[Any], low: int, high: int, span: Any = None) -> NDArray[np.float64]:
        noise = random.uniform(-_NOISE, _NOISE, rows) * (high - low if span is None else span)
        return np.clip(values + noise, low, high)

    return [
        perturb(salary, 20_000, 150_000),
        np.where(commission > 0, perturb(commission, 10_000, 75_000), 0),
        np.rint(perturb(age, 20, 80)),
        elevel,
        car,
        zipcode,
        perturb(hvalue, 0, 135_000, typical_hvalue),  # MOA's clamp, which flattens most rows
        np.rint(perturb(hyears, 1, 30)),
        perturb(loan, 0, 500_000),
        label,
    ]
