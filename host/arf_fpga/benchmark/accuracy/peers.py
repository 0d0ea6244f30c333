"""The Adaptive Random Forests of river and MOA, with their own defaults, on the rows that ours gets.

Their keys hold none of our source, so their results outlive changes to it.
"""

import csv
import logging
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.benchmark.datasets import Dataset, file_digest
from arf_fpga.benchmark.jobs import Result
from arf_fpga.coding.encoding import UNLABELLED, Encoder
from arf_hdl.errors import ArfError
from arf_hdl.spec import BinaryFeature, Hardware, Learner, NominalFeature, Spec

logger = logging.getLogger(__name__)

TREES = 10
_SEED = 1  # MOA's default


def find_river() -> str | None:
    """Its version."""
    if find_spec("river") is None:
        logger.warning("river is left out: pip install 'arf-fpga[river]'")
        return None
    return version("river")


def find_moa(jar: Path | None) -> Path | None:
    # capymoa is located but not imported, which would load PyTorch and start a JVM.
    if jar is None and (package := find_spec("capymoa")) and package.origin:
        jar = Path(package.origin).parent / "jar" / "moa.jar"
    if jar is None:
        logger.warning("MOA is left out: pip install 'arf-fpga[moa]', or name its jar with --moa-jar")
    elif which("java") is None:
        logger.warning("MOA is left out: it needs Java, as from apt install default-jre-headless")
        return None
    return jar and jar.absolute()


def run_moa(jar: Path, task: str, folder: Path) -> None:
    """Run a task whose files are in `folder`."""
    command = ["java", "-cp", str(jar), "moa.DoTask", task]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    # MOA exits with 0 after most failures.
    if process.returncode or "Task completed" not in process.stderr or "Exception" in process.stdout:
        lines = (process.stdout + process.stderr).splitlines()
        cause = next((line for line in lines if "Exception" in line or "Error" in line), "no result")
        raise ArfError(f"MOA failed: {cause.strip()}; check --moa-jar")


@dataclass(frozen=True)
class RiverRun:
    dataset: Dataset
    rows: int | None
    version: str

    def key(self) -> list[str]:
        return ["river", self.version, self.dataset.key, repr((TREES, _SEED, self.rows))]

    def measure(self) -> Result:
        from river.forest import ARFClassifier

        hits, seconds = [], 0.0
        with _labelled_rows(self.dataset, self.rows) as (spec, blocks):
            names = [feature.name for feature in spec.features]
            nominal = [feature.name for feature in spec.features if feature.kind == "nominal"]
            forest: Any = ARFClassifier(n_models=TREES, seed=_SEED, nominal_attributes=nominal)
            for block in blocks:
                samples = [
                    ({name: x for name, x in zip(names, row, strict=True) if x == x}, int(label))
                    for *row, label in block.tolist()
                ]
                start = process_time()
                for features, label in samples:
                    hits.append(forest.predict_one(features) == label)
                    forest.learn_one(features, label)
                seconds += process_time() - start
        return Result.of(np.array(hits), seconds)


@dataclass(frozen=True)
class MoaRun:
    dataset: Dataset
    rows: int | None
    jar: Path
    label_delay: int = 0

    def key(self) -> list[str]:
        return ["moa", file_digest(self.jar), self.dataset.key, repr((TREES, self.rows, self.label_delay))]

    def measure(self) -> Result:
        with TemporaryDirectory() as name:
            folder = Path(name)
            with _labelled_rows(self.dataset, self.rows) as (spec, blocks):
                _write_arff(folder / "rows.arff", spec, blocks)
            hits, seconds = self.evaluate(f"meta.AdaptiveRandomForest -s {TREES}", folder)
            # MOA's clock also covers parsing and scoring, which is all that this learner spends.
            _, overhead = self.evaluate("functions.NoChange", folder)
        return Result.of(hits, seconds - overhead)

    def evaluate(self, learner: str, folder: Path) -> tuple[NDArray[np.bool_], float]:
        """Which of the folder's `rows.arff` the learner gets right, and the CPU seconds of the task."""
        summary, predictions = folder / "summary.csv", folder / "predictions.csv"
        # MOA learns row t - k before it predicts row t, so prompt labels are k = 1.
        task = (
            f"EvaluatePrequentialDelayed -l ({learner}) -s (ArffFileStream -f rows.arff) "
            f"-e BasicClassificationPerformanceEvaluator -k {self.label_delay + 1} -p 0 -i -1 -f {2**31 - 1} "
            f"-d {summary.name} -o {predictions.name}"
        )
        run_moa(self.jar, task, folder)
        predicted, actual = np.loadtxt(predictions, delimiter=",", ndmin=2, unpack=True)
        *_, figures = csv.DictReader(summary.read_text().splitlines())
        for appended_to in (summary, predictions):
            appended_to.unlink()
        return predicted == actual, float(figures["evaluation time (cpu seconds)"])


@contextmanager
def _labelled_rows(
    dataset: Dataset, rows: int | None
) -> Iterator[tuple[Spec, Iterator[NDArray[np.float64]]]]:
    """Blocks as [row, column], of numbers at full precision, categories' codes, and the class."""
    with dataset.open(Learner(), Hardware()) as (spec, source):
        blocks = Encoder(spec).read_values(source, rows)
        yield spec, (values.T[values[-1] != UNLABELLED] for values, _ in blocks)


def _write_arff(path: Path, spec: Spec, blocks: Iterator[NDArray[np.float64]]) -> None:
    def nominal(codes: range) -> str:
        return "{" + ",".join(map(str, codes)) + "}"

    kinds = [
        nominal(range(len(feature.values) + (feature.kind == "nominal")))  # whose code 0 is for missing
        if isinstance(feature, BinaryFeature | NominalFeature)
        else "numeric"
        for feature in spec.features
    ]
    with path.open("w") as file:
        file.write("@relation rows\n")
        for index, kind in enumerate([*kinds, nominal(range(len(spec.label.classes)))]):
            file.write(f"@attribute column{index} {kind}\n")
        file.write("@data\n")
        for block in blocks:
            for row in block.tolist():
                file.write(",".join("?" if x != x else repr(x).removesuffix(".0") for x in row) + "\n")
