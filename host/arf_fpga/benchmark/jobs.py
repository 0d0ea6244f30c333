"""Runs on a pool of processes, each kept on disk under a key of all that it depends on."""

import json
from collections.abc import Hashable, Iterable
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from arf_fpga.processes import process_pool
from arf_hdl.cache import cached_directory

_CURVE_POINTS = 100


class Result(NamedTuple):
    rows: int
    accuracy: float
    curve: list[float]  # the accuracy in equal parts of the stream
    seconds: float  # of CPU time
    no_change: float | None = None
    active_trees: float | None = None
    cycles_per_sample: float | None = None
    reuse_rate: float | None = None
    pool_trees: int | None = None

    @classmethod
    def of(cls, hits: NDArray[np.bool_], seconds: float) -> "Result":
        parts = np.array_split(hits, min(_CURVE_POINTS, len(hits)))
        return cls(len(hits), float(hits.mean()), [float(part.mean()) for part in parts], seconds)


class Job(Hashable, Protocol):
    def key(self) -> list[str]: ...

    def measure(self) -> Any:
        """A named tuple that JSON can hold, of the type that the annotation names."""


SomeJob = TypeVar("SomeJob", bound=Job)


def run_jobs(jobs: Iterable[SomeJob], processes: int) -> dict[SomeJob, Any]:
    with process_pool(processes) as pool:
        futures = {pool.submit(_cached, job, job.key()): job for job in dict.fromkeys(jobs)}
        finished = tqdm(as_completed(futures), total=len(futures), unit=" runs", leave=False, disable=None)
        return {futures[future]: future.result() for future in finished}


def _cached(job: Job, key: list[str]) -> Any:
    def measure(folder: Path) -> None:
        (folder / "result.json").write_text(json.dumps(job.measure()._asdict()))

    result = get_type_hints(job.measure)["return"]
    return result(**json.loads((cached_directory("benchmark", key, measure) / "result.json").read_text()))
