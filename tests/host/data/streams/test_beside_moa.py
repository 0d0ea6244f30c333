"""The built-in streams against MOA's own output. Set MOA_JAR to the path of moa.jar to run these."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from arf_fpga.benchmark.accuracy.peers import run_moa
from arf_fpga.data.cells import Distinct
from arf_fpga.data.streams import ROWS, STREAMS
from arf_fpga.data.streams.source import SyntheticStream

GENERATORS = {
    "agrawal": ("AgrawalGenerator -f", {2: (1, 2), 3: (1, 7, 4)}),
    "led": ("LEDGeneratorDrift -d", {2: (1, 6), 3: (1, 7, 4)}),
}
WINDOW = 12_500  # half the width of a gradual change
MOST_STANDARD_ERRORS = 5.5  # passed by one in 26 million comparisons; a stream makes up to 12,000


def moa_stream(name):
    generator, (outer_width, inner_width, _) = STREAMS[name]
    option, concepts = GENERATORS[generator]
    a, b, *c = (
        f"(generators.{option} {concept} -i {seed})"
        for seed, concept in enumerate(concepts[2 if inner_width is None else 3], 1)
    )
    if not c:
        return recurrent("-p 50000 -x 50000 -y 100000", outer_width, a, b)
    inner = recurrent("-p 0 -x 100000 -y 50000 -r 2", inner_width, b, c[0])
    return recurrent("-p 100000 -x 200000 -y 100000", outer_width, a, inner)


def recurrent(schedule, width, first, second):
    return f"(RecurrentConceptDriftStream {schedule} -z 10 -w {width} -s {first} -d {second})"


@pytest.fixture(scope="module", params=STREAMS)
def tables(request, moa_jar, tmp_path_factory):
    """Our rows and MOA's, with categories as their indexes."""
    stream, folder = SyntheticStream(request.param, seed=0), tmp_path_factory.mktemp("moa")
    run_moa(moa_jar, f"WriteStreamToARFFFile -h -m {ROWS} -f rows.csv -s {moa_stream(request.param)}", folder)
    kinds = {name: pd.CategoricalDtype(values) for name, values in stream.categories.items()}
    theirs = pd.read_csv(folder / "rows.csv", names=stream.columns, index_col=False, dtype=kinds)
    (folder / "rows.csv").unlink()
    ours = pd.concat(
        pd.DataFrame({name: c.indexes if isinstance(c, Distinct) else c for name, c in block.columns.items()})
        for block in stream.blocks()
    )
    return ours, theirs.assign(**{name: theirs[name].cat.codes for name in kinds})


def concept_marks(table):
    """Events, as [row, event], whose rates tell the concepts and the class balance apart."""
    label = table["class"].to_numpy()
    if "salary" not in table:
        bits, digits = table.to_numpy()[:, :14] == 1, label[:, None] == np.arange(10)
        return np.hstack([digits, *(bits & digit[:, None] for digit in digits.T)])
    age_group = np.digitize(table["age"], [40, 60])
    salary_band = np.digitize(table["salary"], [25_000, 50_000, 75_000, 100_000, 125_000])
    loan_band = np.digitize(table["loan"], [100_000, 200_000, 300_000, 400_000])
    parts = [age_group * 6 + salary_band, age_group * 5 + table["elevel"].to_numpy(), loan_band]
    cells = np.hstack([part[:, None] == np.arange(part.max() + 1) for part in parts])
    return np.column_stack([label == 0, cells & (label == 0)[:, None], cells & (label == 1)[:, None]])


def test_features_have_the_same_distributions(tables):
    ours, theirs = tables
    for name in ours:
        assert stats.ks_2samp(ours[name], theirs[name], method="asymp").pvalue > 1e-5, name


def test_concepts_and_their_mixing_follow_the_same_schedule(tables):
    marks = [concept_marks(table) for table in tables]
    for window in (WINDOW, 50_000):
        ours, theirs = (events.reshape(ROWS // window, window, -1).sum(axis=1) for events in marks)
        # The counts are at most as spread as Poisson's. The slack covers a row or two at an abrupt change.
        errors = abs(ours - theirs) / np.sqrt(ours + theirs + 4)
        assert errors.max() < MOST_STANDARD_ERRORS, np.argwhere(errors >= MOST_STANDARD_ERRORS)[:20].tolist()
