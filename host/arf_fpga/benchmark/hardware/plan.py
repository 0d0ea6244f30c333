"""Which cores the hardware page measures."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from arf_fpga.benchmark.datasets import Dataset, find_real
from arf_fpga.benchmark.hardware.core_run import Simulation, Synthesis
from arf_fpga.benchmark.hardware.shapes import HELD_OUT
from arf_fpga.data.streams import STREAMS
from arf_hdl.spec import Hardware, Learner, Spec, configure
from arf_hdl.spec.presets import choose_settings

PAPER_STREAMS = ("agrawal-abrupt-2", "led-abrupt-2", "covtype", "kdd99")
CURVE_STREAM, CURVE_LANES = PAPER_STREAMS[0], (1, 4, 10, 25, 34, 50)
_FEW_LANES = 4


@dataclass
class HardwarePlan:
    """Each table's jobs by the title of their row. Streams that are absent are left out."""

    folder: Path | None
    rows: int
    seeds: int

    def jobs(self, table: str) -> dict[tuple[str, str], Any]:
        return getattr(self, f"_{table}")

    @cached_property
    def _cycles(self) -> dict[tuple[str, str], Simulation]:
        cores: dict[str, tuple[str, dict[str, Any]]] = {
            "`large`": ("large", {}),
            "`fast`": ("fast", {}),
            f"`large`, {_FEW_LANES} lanes": ("large", {"lanes": _FEW_LANES}),
            "`large`, 1 lane, 4 banks": ("large", {"lanes": 1, "statistics_banks": 4}),
        }
        jobs = {("`default`", name): self._simulation(name, "default") for name in self._present("elec")}
        for title, (preset, settings) in cores.items():
            jobs |= {
                (title, name): self._simulation(name, preset, **settings)
                for name in self._present(*PAPER_STREAMS)
            }
        return jobs

    @cached_property
    def _lanes(self) -> dict[tuple[str, str], Simulation]:
        return {(str(n), CURVE_STREAM): self._simulation(CURVE_STREAM, "fast", lanes=n) for n in CURVE_LANES}

    @cached_property
    def _area(self) -> dict[tuple[str, str], Synthesis]:
        jobs = {
            ("`default`", name): Synthesis(self.spec(name), "ecp5", self.seeds)
            for name in self._present("elec")
        }
        for name in self._present(*PAPER_STREAMS):
            jobs["`large`", name] = Synthesis(configure(self.spec(name), "large"), "xcup")
        widest = configure(self.spec(CURVE_STREAM), "fast", lanes=CURVE_LANES[-1])
        jobs[f"`fast`, {CURVE_LANES[-1]} lanes", CURVE_STREAM] = Synthesis(widest, "xcup")
        for family, specs in HELD_OUT.items():
            for spec in specs:
                shape = f"{len(spec.features)} features, {len(spec.label.classes)} classes"
                jobs[f"{spec.learner.trees} trees", shape] = Synthesis(spec, family)
        return jobs

    def spec(self, name: str) -> Spec:
        return self._specs[name]

    @cached_property
    def _specs(self) -> dict[str, Spec]:
        specs = {}
        for name, dataset in self._datasets.items():
            with dataset.open(Learner(), Hardware()) as (specs[name], _):
                pass
        return specs

    @cached_property
    def _datasets(self) -> dict[str, Dataset]:
        names = ("elec", *PAPER_STREAMS)
        found = (Dataset(name) if name in STREAMS else find_real(name, self.folder) for name in names)
        return {dataset.name: dataset for dataset in found if dataset}

    def _present(self, *names: str) -> list[str]:
        return [name for name in names if name in self._datasets]

    def _simulation(self, name: str, preset: str, **settings: Any) -> Simulation:
        return Simulation(self._datasets[name], *choose_settings(None, preset, settings), self.rows)
