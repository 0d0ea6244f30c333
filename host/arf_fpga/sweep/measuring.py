"""What a worker does. It needs no file of the user's."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import arf_boards
import arf_fpga
import arf_sim
from arf_boards.resources import Resources
from arf_fpga.backends import open_backend
from arf_fpga.evaluation.prequential import Evaluation
from arf_fpga.evaluation.scheduling import Scheduler
from arf_fpga.sweep.coded_rows import Words, read_rows
from arf_hdl.digest import GATEWARE, source_digest
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec


class Method(NamedTuple):
    """All that decides a row's figures, besides its data, settings and board."""

    backend: str
    synthesize: bool
    label_delay: int
    label_fraction: float
    recency: bool
    source: str  # as `learner_and_gateware` gives it


@cache
def learner_and_gateware() -> str:
    """A digest of their source, and of the estimate's."""
    model, estimate = (
        Path(arf_sim.__file__).with_name("model"),
        Path(arf_boards.__file__).with_name("estimate"),
    )
    return source_digest(model, Path(arf_fpga.__file__).with_name("reuse"), GATEWARE, estimate)


def run_forest(method: Method, spec: Spec, words: Words) -> dict[str, Any]:
    _require_same_source(method)
    scheduler = Scheduler(
        method.label_delay,
        label_fraction=method.label_fraction,
        seed=spec.learner.seed,
        recency=method.recency,
    )
    evaluation = Evaluation(spec, open_backend(method.backend, spec), scheduler=scheduler)
    for rows in evaluation.steps(read_rows(words, spec)):
        evaluation.step(rows)
    return evaluation.summary()


def synthesise(method: Method, spec: Spec, family: str) -> Resources:
    from arf_boards.synthesis.yosys import synthesize_core

    _require_same_source(method)
    return synthesize_core(spec, family).resources


def _require_same_source(method: Method) -> None:
    if method.source != learner_and_gateware():
        raise ArfError("a worker has another version of arf-fpga; install the same one everywhere")
