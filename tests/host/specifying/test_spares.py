"""What a stream brings after its specification was written."""

import csv
from pathlib import Path

import numpy as np
import pytest

from arf_fpga import ArfError, Spec, infer_spec
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.specifying.spares import with_spares
from arf_hdl.identity import specification_hash
from command_line import as_json, invoke


def month(rows, seed, classes="ab", towns=20, doors=("open", "shut")):
    """The class follows the town, which has enough values to be summarised."""
    random = np.random.default_rng(seed)
    return "x,town,door,y\n" + "".join(
        f"{random.random():.3f},t{town},{random.choice(doors)},{classes[town % len(classes)]}\n"
        for town in random.integers(0, towns, rows)
    )


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("jan.csv").write_text(month(1500, 0))
    Path("feb.csv").write_text(month(3000, 1, "abdc", 28, ("open", "shut", "ajar")))
    Path("mar.csv").write_text(month(1500, 2, "abcdefg", 70))


def run(options):
    figures = as_json(f"run {options} --predictions out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    Path("out.csv").unlink()
    return figures | {"seconds": None, "since_load": None}, rows


def test_init_keeps_codes_and_says_so():
    assert "2 for new classes" in invoke("init jan.csv").stdout
    spec = Spec.load("forest.toml")
    assert [column.spare for column in spec.categoricals.values()] == [11, 6, 2]


@pytest.mark.parametrize("options", ["", "--ignore x --ignore town"], ids=["mixed", "all binary"])
def test_unused_codes_change_no_prediction(options):
    invoke(f"init jan.csv {options}")
    assert run("jan.csv --spec forest.toml") == run(f"jan.csv {options}")


def test_new_classes_and_categories_are_learnt_and_their_names_saved(small_blocks):
    invoke("init jan.csv")
    figures, rows = run("feb.csv --spec forest.toml --save c")
    assert min(figures["recall"][name] for name in "cd") > 0.8
    assert np.mean([row["label"] == row["prediction"] for row in rows[-500:]]) > 0.95
    saved = Checkpoint.load(Path("c")).spec
    assert (set(saved.label.adopted), saved.features[2].adopted) == ({"c", "d"}, ("ajar",))
    assert specification_hash(saved) == specification_hash(Spec.load("forest.toml"))

    run("feb.csv --spec forest.toml --save half --limit 1234")
    assert run("feb.csv --spec forest.toml --load half") == (figures, rows[1234:])


def test_when_codes_run_out_the_forest_is_saved_and_can_grow(caplog):
    invoke("init jan.csv")
    result = invoke("run mar.csv --spec forest.toml --save c")
    assert result.exit_code == 1
    assert all(part in result.stderr for part in ("column 'y'", "(2) are used up", "--grow", "c holds"))
    assert "read as missing" in caplog.text  # a category is no reason to stop
    assert set(run("mar.csv --load c --grow")[0]["recall"]) == set("abcdefg")


def test_a_forest_that_now_grows_knows_the_rows_whose_categories_it_lacked():
    invoke("init jan.csv")
    Path("more.csv").write_text(month(1000, 3, towns=200))
    run("more.csv --spec forest.toml --limit 600 --save c")
    assert len(run("more.csv --load c --save c --grow")[1]) == 400
    assert len(Checkpoint.load(Path("c")).spec.features[1].names) > 150
    assert run("more.csv --load c")[1] == []


def test_a_forest_that_grows_equals_one_that_had_the_room(small_blocks):
    with_spares(infer_spec("jan.csv"), classes=5, categories=50).save("roomy.toml")
    outcomes = []
    for start in ("", "--spec roomy.toml"):
        run(f"jan.csv {start} --save c --force")
        run("feb.csv --load c --save c")
        outcomes.append(run("mar.csv --load c"))
    assert outcomes[0] == outcomes[1]
    assert set(outcomes[0][0]["recall"]) == set("abcdefg")


def test_a_compact_core_gets_no_codes_unasked():
    Path("tiny.csv").write_text("x,y\n1,a\n2,b\n9,a\n")
    assert invoke("init tiny.csv --integer x=u8 --board icebreaker").exit_code == 0
    assert Spec.load("forest.toml").label.spare == 0


def test_values_are_never_indexes_and_a_later_one_has_a_defined_code(read):
    spec, codes, _ = read("n,y\n50,a\n-3,b\n0,a\n15,b\n", nominal="n")
    assert codes == [[4], [1], [2], [3]]
    later = "n,y\n9000,a\n15,b\n-7,a\n9000.0,a\n"
    assert read(later, spec=spec)[1] == [[0], [3], [0], [0]]
    assert read(later, spec=with_spares(spec, categories=2))[1] == [[5], [3], [6], [5]]


def test_a_column_that_begins_constant_becomes_useful():
    Path("flat.csv").write_text("x,mode,y\n" + "5,idle,a\n5,idle,b\n" * 50)
    invoke("init flat.csv")
    values = np.random.default_rng(0).random(1500)
    for line in ("{x},idle,{y}\n", "5,{y}{y},{y}\n"):
        rows = "".join(line.format(x=5 + 1e4 * v, y="ab"[int(v > 0.5)]) for v in values)
        Path("later.csv").write_text("x,mode,y\n" + rows)
        assert run("later.csv --spec forest.toml")[0]["accuracy"] > 0.9


def test_spare_codes_count_against_the_limits():
    with pytest.raises(ArfError, match="at most 256"):
        infer_spec("jan.csv", spare_classes=255)
