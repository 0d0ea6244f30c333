"""Table III of Frank Ridder, "Adaptive Random Forest on FPGA", and the settings behind it."""

from typing import Any, NamedTuple


class Row(NamedTuple):
    """Accuracies in percent."""

    fpga: float
    gpu: float
    cpu: float
    cycles_per_sample: int


TABLE_III = {
    "agrawal-abrupt-2": Row(83.13, 82.84, 92.20, 2845),
    "agrawal-gradual-2": Row(76.82, 84.10, 87.74, 2899),
    "agrawal-abrupt-3": Row(78.24, 82.09, 90.75, 2825),
    "agrawal-gradual-3": Row(69.85, 79.02, 85.00, 2904),
    "agrawal-mixed-3": Row(72.87, 79.48, 88.95, 2905),
    "led-abrupt-2": Row(67.78, 66.52, 72.42, 1826),
    "led-gradual-2": Row(59.36, 66.50, 65.18, 1888),
    "led-abrupt-3": Row(67.00, 67.07, 72.58, 1833),
    "led-gradual-3": Row(62.57, 66.29, 67.51, 1868),
    "led-mixed-3": Row(61.92, 67.16, 70.45, 1866),
    "kdd99": Row(98.42, 90.81, 99.19, 4046),
    "covtype": Row(62.15, 57.38, 71.15, 3645),
}
LUTS = {"agrawal-abrupt-2": 203_778, "led-abrupt-2": 178_617, "covtype": 205_108, "kdd99": 299_404}

_TREES = {"agrawal": 100, "led": 60, "kdd99": 60, "covtype": 100}
_RIDDER_SETTINGS: dict[str, dict[str, Any]] = {
    "agrawal": {"tests": 10},
    "led": {"tests": 5},
    "kdd99": {"tests": 7, "warning_delta": 0.05, "drift_delta": 0.005},
    "covtype": {"tests": 7},
}


def settings_for(stream: str, preset: str) -> dict[str, Any]:
    """What the paper varies from row to row."""
    family = stream.partition("-")[0]
    return {"trees": _TREES[family]} | (_RIDDER_SETTINGS[family] if preset == "ridder" else {})
