"""The core under test, and the model beside it."""

from typing import Any

import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from numpy.typing import NDArray

from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.samples import Samples
from arf_hdl.spec import Spec
from arf_hdl.wire import Beats, beat_bytes
from arf_sim.bench.streams import Channel
from arf_sim.model import Model

_PACKET = 7  # samples from one tlast to the next


class MismatchError(AssertionError):
    """The core and the model disagree."""


def _patience(layouts: Layouts) -> int:
    """More clocks than a sample takes, even if every tree splits and the bench pauses meanwhile."""
    g = layouts.geometry
    split_clocks = (g.classes + 1) * (layouts.split_passes + 2)
    return 5000 + g.members * g.sides * split_clocks * layouts.timing.step_clocks


def _numbers(beats: Beats) -> list[int]:
    return [int.from_bytes(beat.tobytes(), "little") for beat in beats]


class Scoreboard:
    """Does everything to both the core and the model, and raises `MismatchError` at their first difference.

    `classes` are the core's predictions so far.
    """

    def __init__(self, dut: Any, spec: Spec, pauses: float = 0) -> None:
        self.dut, self.spec = dut, spec
        self.layouts = Layouts(spec)
        self.model = Model(spec)
        self.classes: list[int] = []
        self.samples = Channel(dut, "axis", pauses, seed=1, patience=_patience(self.layouts))
        self.state = Channel(dut, "state", pauses, seed=2, patience=_patience(self.layouts))
        dut.aresetn.value = 0
        Clock(dut.aclk, 10, unit="ns").start(start_high=False)

    async def reset(self) -> None:
        """The shortest reset that the core allows, and the wait while it clears its memories."""
        self.samples.rest()
        self.state.rest()
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, 1)
        self.dut.aresetn.value = 1
        await ClockCycles(self.dut.aclk, reset_clocks(self.layouts) + 20)
        self.model = Model(self.spec)

    async def process(self, samples: Samples) -> None:
        """Compares the class, scores, tag and tlast of every result."""
        wire = self.layouts.wire
        numbers = np.arange(len(samples.modes))
        lasts = numbers % _PACKET == _PACKET - 1
        expected = self.model.process(samples)
        beats = list(zip(_numbers(wire.pack_samples(samples, numbers)), lasts.tolist(), strict=True))
        wanted = zip(
            numbers[samples.predicts].tolist(),
            expected.classes.tolist(),
            expected.scores.tolist(),
            strict=True,
        )
        async for data, last in self.samples.exchange(beats, len(expected.classes)):
            beat = np.frombuffer(data.to_bytes(beat_bytes(wire.result), "little"), np.uint8)
            (classes, scores), tags = wire.unpack_results(beat[np.newaxis])
            number, label, label_scores = next(wanted)
            self.classes.append(int(classes[0]))
            got = {"class": int(classes[0]), "scores": scores[0].tolist(), "tag": int(tags[0]), "tlast": last}
            tag = number % 2**self.spec.hardware.tag_bits
            model = {"class": label, "scores": label_scores, "tag": tag, "tlast": int(lasts[number])}
            if got != model:
                raise MismatchError(f"sample {number} gave {got}; the model has {model}")

    async def check_state(self) -> None:
        layout = self.layouts.state
        image = np.concatenate([await self._access(region) for region in layout.regions])
        if difference := layout.first_difference(image, self.model.read_state()):
            raise MismatchError(difference)

    async def write_state(self, image: NDArray[np.uint32]) -> None:
        self.model.write_state(image)
        for region, words in self.layouts.state.split(image).items():
            await self._access(region, words)

    async def _access(self, region: str, words: NDArray[np.uint32] | None = None) -> NDArray[np.uint32]:
        requests = [(number,) for number in _numbers(self.layouts.wire.pack_state_requests(region, words))]
        return np.array([word async for (word,) in self.state.exchange(requests, len(requests))], np.uint32)
