"""Faults on a line."""

from collections import Counter
from random import Random

from arf_hdl.errors import ArfError

FAULTS = ("corrupted", "dropped", "duplicated")


class Noise:
    """Harms a share `rate` of the bytes that pass through it, and counts each kind of fault in `faults`."""

    def __init__(self, rate: float, seed: int = 0) -> None:
        if not 0 <= rate <= 1:
            raise ArfError(f"the rate of faults must be from 0 to 1, not {rate}")
        self.faults: Counter[str] = Counter()
        self._rate, self._random = rate, Random(seed)

    def __call__(self, data: bytes) -> bytes:
        passed = bytearray()
        for byte in data:
            if self._random.random() >= self._rate:
                passed.append(byte)
                continue
            fault = FAULTS[self.faults.total() % len(FAULTS)]  # in turn, so that a short run meets all
            self.faults[fault] += 1
            if fault == "corrupted":
                passed.append(byte ^ self._random.randrange(1, 256))
            elif fault == "duplicated":
                passed += bytes([byte, byte])
        return bytes(passed)
