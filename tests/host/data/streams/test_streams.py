import numpy as np
import pytest

from arf_fpga.data.cells import Distinct
from arf_fpga.data.streams import ROWS, STREAMS
from arf_fpga.data.streams.schedule import Schedule
from arf_fpga.data.streams.source import open_stream


def columns(name, limit, seed=0, binary=False):
    blocks = [block.columns for block in open_stream(name, seed, binary).blocks(limit=limit)]
    return {
        column: np.concatenate(
            [b[column].indexes if isinstance(cells, Distinct) else b[column] for b in blocks]
        )
        for column, cells in blocks[0].items()
    }


def concepts(name):
    schedule, random = Schedule(STREAMS[name].drift), np.random.default_rng(0)
    return np.concatenate([schedule.advance(ROWS // 8, random) for _ in range(8)])


@pytest.mark.parametrize(
    ("name", "letters"), [("led-abrupt-2", "ABAABAABAABAABAABAAB"), ("led-abrupt-3", "AACCBCAACBCCAABCCBAA")]
)
def test_abrupt_schedules(name, letters):
    expected = np.repeat(["ABC".index(letter) for letter in letters], 50_000)
    assert (concepts(name) != expected).sum() < 100


def test_a_gradual_change_follows_the_sigmoid():
    drawn = concepts("led-gradual-2")
    for row in (25_000, 43_750, 50_000, 56_250, 100_000, 140_000, 200_000):
        edges = np.array([50_000, 100_000, 200_000])
        expected = (1 / (1 + np.exp(-4 * (row - edges) / 25_000))) @ [1, -1, 1]
        assert drawn[row - 1000 : row + 1000].mean() == pytest.approx(expected, abs=0.04)


def test_mixed_is_abrupt_outside_and_gradual_inside():
    drawn = concepts("led-mixed-3")
    assert set(drawn[:99_990]) == {0}
    assert set(drawn[100_010:101_000]) == {1, 2}


@pytest.mark.parametrize("name", STREAMS)
def test_a_limit_gives_a_prefix_and_the_seed_matters(name):
    short, long, other = columns(name, 100), columns(name, 20_100), columns(name, 100, seed=1)
    assert len(long["class"]) == 20_100
    assert all((short[column] == long[column][:100]).all() for column in short)
    assert (short["class"] != other["class"]).any()


def test_agrawal_functions_and_ranges():
    two, three = columns("agrawal-abrupt-2", 99_000), columns("agrawal-abrupt-3", 249_000)
    age, salary, in_a = two["age"], two["salary"], two["class"] == 0
    assert (age.min(), age.max(), salary.min(), salary.max()) == (20, 80, 20_000, 150_000)
    assert (two["hvalue"] == 135_000).mean() == pytest.approx(0.88, abs=0.03)
    assert 0.94 < (in_a == ((age < 40) | (age >= 60)))[:49_000].mean() < 0.98

    middle_aged = (np.arange(len(age)) > 51_000) & (abs(age - 50) < 6)
    assert in_a[middle_aged & (abs(salary - 100_000) < 18_000)].all()
    assert not in_a[middle_aged & (abs(salary - 100_000) > 32_000)].any()

    row, in_a = np.arange(249_000), three["class"] == 0
    young_and_unschooled = (three["age"] < 36) & (three["elevel"] < 2) & (abs(row - 150_000) < 49_000)
    assert in_a[young_and_unschooled & (abs(three["salary"] - 50_000) < 18_000)].all()
    disposable = 2 * (three["salary"] + three["commission"]) / 3 - three["loan"] / 5 - 20_000
    assert (in_a == (disposable > 0))[201_000:].mean() > 0.96


def test_binary_agrawal_is_the_same_rows_in_bins():
    plain, binary = (columns("agrawal-abrupt-2", 5000, binary=binary) for binary in (False, True))
    assert len(binary) == 82 + 1
    assert (binary["class"] == plain["class"]).all()
    assert (binary["age_3"] == ((plain["age"] >= 30) & (plain["age"] < 40))).all()
    assert (binary["elevel_level2"] == (plain["elevel"] == 2)).all()
    assert (sum(bits for name, bits in binary.items() if name.startswith("salary")) == 1).all()


def test_led_segments_move_and_flip():
    stream = columns("led-abrupt-2", 99_000)
    bits = np.column_stack([stream[f"att{bit + 1}"] for bit in range(24)])
    four = [0.1, 0.9, 0.9, 0.9, 0.1, 0.9, 0.1]
    for rows, moved in [(slice(49_000), 1), (slice(51_000, None), 6)]:
        expected = np.full(24, 0.5)
        expected[[segment + 7 * (segment < moved) for segment in range(7)]] = four
        assert bits[rows][stream["class"][rows] == 4].mean(axis=0) == pytest.approx(expected, abs=0.03)
