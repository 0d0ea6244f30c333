"""The one forest that every test on a virtual board or a simulated card uses, so that it is compiled once."""

import numpy as np

from arf_fpga.virtual_board import VirtualBoard
from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import BinaryFeature, Label, NominalFeature, NumericFeature, Spec, configure

CLOCK_HZ, BAUD = 14_000_000, 3_000_000  # few clocks a bit, and no whole number of them
BUFFER_BYTES = 1024
FEATURES = (
    NumericFeature(name="x"),
    NumericFeature(name="y"),
    NominalFeature(name="colour", values=("red", "green", "blue")),
    BinaryFeature(name="flag"),
)
LABEL = Label(name="label", classes=("a", "b", "c"))
SPEC = configure(Spec(features=FEATURES, label=LABEL), trees=2, depth=3, leaves=8, slots=2, tests=4)


def tiny_board(**options):
    return VirtualBoard(SPEC, clock_hz=CLOCK_HZ, baud=BAUD, buffer_bytes=BUFFER_BYTES, **options)


def tiny_stream(rows, seed=0):
    """Samples of every mode, with a drift half way."""
    random = np.random.default_rng(seed)
    codes = random.integers(0, [2**16, 2**16, 4, 2], (rows, 4)).astype(np.uint32)
    x, y, colour, flag = codes.T
    labels = np.where(np.arange(rows) < rows // 2, (x > 20000) * (1 + flag), (y < 30000) + 1 * (colour == 2))
    both = Mode.PREDICT | Mode.LEARN
    modes = random.choice([both | Mode.RECENCY, both, Mode.PREDICT, Mode.LEARN], rows, p=[0.7, 0.1, 0.1, 0.1])
    return Samples(codes, labels.astype(np.uint8), modes.astype(np.uint8))


def after(count, action):
    """A filter for either direction of the line that calls `action` once `count` bytes have passed."""
    passed = 0

    def watch(data):
        nonlocal passed
        if passed < count <= passed + len(data):
            action()
        passed += len(data)
        return data

    return watch
