"""One run of our forest."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import process_time

import numpy as np

import arf_fpga
import arf_sim
from arf_fpga.backends import open_backend
from arf_fpga.benchmark.datasets import Dataset, file_digest
from arf_fpga.benchmark.jobs import Result
from arf_fpga.benchmark.recurring import Recurring
from arf_fpga.coding.encoding import UNLABELLED, Encoder
from arf_fpga.evaluation.prequential import Evaluation
from arf_fpga.evaluation.scheduling import Scheduler
from arf_hdl.digest import GATEWARE, source_digest
from arf_hdl.spec import Hardware, Learner


@dataclass(frozen=True)
class ForestRun:
    dataset: Dataset | Recurring
    learner: Learner
    hardware: Hardware
    rows: int | None
    backend: str = "model"
    label_delay: int = 0
    recency: bool = True

    def key(self) -> list[str]:
        settings = (self.learner, self.hardware, self.rows, self.backend, self.label_delay, self.recency)
        return [self.dataset.key, repr(settings), *source_digests(self.backend)]

    def measure(self) -> Result:
        from arf_sim.model import Model

        with self.dataset.open(self.learner, self.hardware) as (spec, source):
            forest = open_backend(self.backend, spec)
            scheduler = Scheduler(self.label_delay, recency=self.recency)
            evaluation = Evaluation(spec, forest, scheduler=scheduler, clock=process_time)
            hits, background_rows, core = [], 0, getattr(forest, "core", forest)
            for labels, predictions in evaluation.run(Encoder(spec).read(source, self.rows)):
                hits.append((labels == predictions)[labels != UNLABELLED])
                if isinstance(core, Model):
                    background_rows += int(core.state.roles["background"].sum()) * len(labels)
        summary = evaluation.summary()
        active_trees = self.learner.trees + background_rows / summary["samples"]
        return Result.of(np.concatenate(hits), summary["seconds"])._replace(
            no_change=summary["no_change"],
            active_trees=active_trees if isinstance(core, Model) else None,
            cycles_per_sample=summary.get("cycles_per_sample"),
            reuse_rate=summary.get("reuse_rate"),
            pool_trees=summary.get("pool_trees"),
        )


@cache
def source_digests(backend: str) -> list[str]:
    """Of the code between the data and the figures, so that rewording a table repeats no run."""
    host, simulation, here = Path(arf_fpga.__file__).parent, Path(arf_sim.__file__).parent, Path(__file__)
    engine = [simulation / "model"] if backend == "model" else [simulation, GATEWARE]
    folders = [host / name for name in ("data", "specifying", "coding", "evaluation", "reuse")]
    files = [here, *map(here.with_name, ("datasets.py", "recurring.py"))]
    return [source_digest(*engine, *folders), *map(file_digest, files)]
