"""What the report's charts and the sweep's plot share: axes, and templates that keep text as text."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple, Self

from jinja2 import Environment, FileSystemLoader, StrictUndefined

# XML cannot hold these, even escaped; lone surrogates come from files' names.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Axis(NamedTuple):
    low: float
    high: float
    step: float  # between ticks

    @classmethod
    def spanning(cls, low: float, high: float, *, finest: float, ticks: int = 5) -> Self:
        """With about as many round ticks, and none closer than `finest`."""
        rough = max((high - low) / ticks, finest)
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
        return cls(low, high, step)

    def rounded(self) -> Self:
        """Widened to the ticks on either side."""
        last = math.ceil(self.high / self.step - 1e-9)
        first = min(math.floor(self.low / self.step + 1e-9), last - 1)
        if first < 0 <= self.low:
            first, last = 0, 1
        return self._replace(low=first * self.step, high=last * self.step)

    @property
    def ticks(self) -> list[float]:
        first, last = math.ceil(self.low / self.step - 1e-9), math.floor(self.high / self.step + 1e-9)
        return [round(number * self.step, 9) for number in range(first, last + 1)]

    def place(self, value: float) -> float:
        """From 0 at the low end to 100 at the high one."""
        return round(100 * (value - self.low) / (self.high - self.low or 1), 2)


def render(template: Path, **values: Any) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(template.parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "grouped": "{:,}".format, "short": short}
    return _UNPRINTABLE.sub("\ufffd", environment.get_template(template.name).render(values)).encode()


def percent(share: float | None, decimals: int = 1) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.{decimals}%}"


def short(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.7g}{suffix}"
    return f"{number:.7g}"
