"""Fits the estimator's prices to what Yosys reports."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import nnls

from arf_boards.estimate.logic import sizes
from arf_boards.estimate.memories import memories_cost
from arf_fpga.benchmark.hardware.core_run import Area, Synthesis
from arf_fpga.benchmark.hardware.shapes import FITTED, RELATIVES
from arf_hdl.gateware.layouts import Layouts

JOBS = [Synthesis(spec, family) for family, specs in FITTED.items() for spec in specs]


def fit_prices(areas: Mapping[Synthesis, Area]) -> dict[str, dict[str, dict[str, float]]]:
    """Least squares on the relative error, with no price below zero."""
    prices: dict[str, dict[str, dict[str, float]]] = {}
    for family, specs in FITTED.items():
        designs = [Layouts(spec) for spec in specs]
        names = list(sizes(designs[0]))
        amounts = np.array([list(sizes(design).values()) for design in designs])
        prices[family] = {}
        for resource in ("lut", "ff"):
            whole = np.array([areas[Synthesis(spec, family)].resources[resource] for spec in specs])
            logic = whole - [getattr(memories_cost(design, family), resource) for design in designs]
            basis = np.eye(len(names))
            if relative := RELATIVES.get(family):
                basis = np.array([list(prices[relative][resource].values())]).T
            fitted = basis @ nnls(amounts @ basis / whole[:, None], logic / whole)[0]
            prices[family][resource] = dict(zip(names, fitted.round(3).tolist(), strict=True))
    return prices
