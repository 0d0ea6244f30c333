"""A run in pieces equals the run in one, and no row is learnt twice or left out."""

import csv
import gzip
import re
from pathlib import Path

import pytest

from arf_fpga.checkpoint import Checkpoint
from arf_fpga.data.streams import agrawal
from arf_fpga.data.streams.source import open_stream
from arf_hdl.spec import BinaryFeature, Label, Spec
from host.checkpoint.stream import HEADER, ROWS, line, outcome, refusal, run, write_rows

FRESH = "--spec forest.toml --save c"
AGAIN = "--load c --save c"


def unbroken(options=""):
    figures, _ = run(f"data.csv --spec forest.toml --save whole {options}")
    return outcome(figures, "whole")


def text(name):
    content = Path(name).read_bytes()
    return (gzip.decompress(content) if name.endswith(".gz") else content).decode()


def column(name, key):
    return [int(row[key]) for row in csv.DictReader(text(name).splitlines())]


@pytest.mark.parametrize("own_files", [False, True], ids=["same-file", "own-files"])
@pytest.mark.parametrize(
    ("schedule", "suffix"),
    [
        ("", ""),
        ("--label-delay 2 --no-recency", ".gz"),
        ("--label-fraction 0.8", ""),
        ("--label-delay 700 --label-fraction 0.7", ".gz"),
    ],
)
def test_a_run_in_pieces_equals_the_unbroken_one(schedule, suffix, own_files):
    expected = unbroken(f"{schedule} --predictions whole.csv --windows whole-w.csv --window 250")
    assert expected["drift_warnings"]
    outputs = f"--predictions p.csv{suffix} --windows w.csv{suffix} --window 250"
    for start, stop in [(0, 433), (433, 1000), (1000, 1001), (1001, 2222), (2222, ROWS)]:
        write_rows("piece.csv", start, stop)
        data = "piece.csv" if own_files else f"data.csv --limit {stop}"
        figures, notes = run(f"{data} {outputs} {AGAIN if start else f'{FRESH} {schedule}'}")
    assert ("starting at its first row" if own_files else "the first 2,222 rows of data.csv") in notes
    assert schedule in notes
    assert outcome(figures, "c") == expected
    assert (text(f"p.csv{suffix}"), text(f"w.csv{suffix}")) == (text("whole.csv"), text("whole-w.csv"))
    new = [row for row in list(csv.DictReader(text("whole.csv").splitlines()))[2222:] if row["label"]]
    assert figures["since_load"]["samples"] == ROWS - 2222
    assert figures["since_load"]["accuracy"] == sum(r["label"] == r["prediction"] for r in new) / len(new)


def test_a_built_in_stream_resumes_with_its_seed_and_features():
    bits = open_stream("agrawal-abrupt-2", 0, binary=True).columns
    features = tuple(BinaryFeature(name=name) for name in bits[:-1])
    label = Label(name=bits[-1], classes=tuple(agrawal.CATEGORIES[bits[-1]]))
    Spec(features=features, label=label).save("bits.toml")
    options = "agrawal-abrupt-2 --spec bits.toml --seed 7 --trees 2"
    expected = outcome(run(f"{options} --limit 900 --save whole")[0], "whole")
    run(f"{options} --limit 400 --save c")
    assert outcome(run(f"agrawal-abrupt-2 --limit 900 {AGAIN}")[0], "c") == expected


def test_the_same_rows_are_known_under_another_name_and_format():
    run(f"data.csv --limit 1000 {FRESH}")
    figures, _ = run(f"- {AGAIN}", text("data.csv").replace(",", "\t"))
    assert outcome(figures, "c") == unbroken()


def test_no_earlier_input_is_learnt_again():
    write_rows("monday.csv", 0, 1000)
    write_rows("tuesday.csv", 1000, 2000)
    run(f"monday.csv {FRESH} --predictions p.csv")
    run(f"tuesday.csv {AGAIN} --predictions p.csv")
    for name in ("monday.csv", "tuesday.csv"):
        figures, notes = run(f"{name} {AGAIN}")
        assert (figures["samples"], figures["since_load"]["samples"]) == (2000, 0)
        assert "nothing to learn" in notes
    figures, notes = run(f"data.csv {AGAIN} --predictions p.csv")
    assert "the first 2,000 rows" in notes
    assert outcome(figures, "c") == unbroken("--predictions whole.csv")
    assert text("p.csv") == text("whole.csv")


def test_files_that_begin_with_the_same_idle_rows_are_told_apart():
    for name, start in (("monday.csv", 0), ("tuesday.csv", 500)):
        Path(name).write_text(HEADER + line(0) * 300 + "".join(map(line, range(start, start + 500))))
    run(f"monday.csv {FRESH}")
    assert run(f"tuesday.csv {AGAIN}")[0]["samples"] == 1600


@pytest.mark.parametrize("edited", [0, 5, 999])
def test_an_edited_file_needs_the_users_word(edited):
    run(f"data.csv --limit 1000 {FRESH}")
    Path("data.csv").write_text(text("data.csv").replace(f"\n{line(edited)}", f"\n{line(2000)}", 1))
    assert re.search(r"some differ.\nGive --start-row 1000 .* --start-row 0 ", refusal(f"data.csv {AGAIN}"))
    assert run(f"data.csv {AGAIN} --start-row 1000 --limit 2000")[0]["samples"] == 2000
    figures, _ = run(f"data.csv {AGAIN}")
    write_rows("data.csv")
    assert outcome(figures, "c") == unbroken()


def test_a_second_pass_is_asked_for_and_resumes_like_any_other():
    run(f"data.csv {FRESH}")
    assert run(f"data.csv {AGAIN} --start-row 0 --limit 100")[0]["samples"] == ROWS + 100
    assert run(f"data.csv {AGAIN}")[0]["samples"] == 2 * ROWS


def test_a_few_equal_rows_in_another_file_prove_nothing():
    write_rows("few.csv", 0, 3)
    run(f"few.csv {FRESH}")
    assert "equal by chance" in refusal(f"data.csv {AGAIN}")
    assert "nothing to learn" in run(f"few.csv {AGAIN}")[1]


def test_hardware_settings_may_change():
    run(f"data.csv --limit 1000 {FRESH}")
    figures, _ = run(f"data.csv {AGAIN} --spec forest.toml --trees 3 --lanes 3 --set queue=8")
    assert Checkpoint.load(Path("c")).spec.hardware.lanes == 3
    assert outcome(figures, "c") == unbroken()


@pytest.mark.parametrize(("before", "after"), [(40, 0), (40, 10), (10, 40)])
def test_another_label_delay_loses_no_label(before, after):
    run(f"data.csv --limit 1000 {FRESH} --label-delay {before}")
    run(f"data.csv {AGAIN} --label-delay {after}")
    saved = Checkpoint.load(Path("c"))
    assert len(saved.waiting.labels) == after
    assert sum(saved.progress.tally.learnt) == sum(row % 50 != 49 for row in range(ROWS - after))


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_rows_written_after_the_checkpoint_are_not_repeated(suffix, caplog):
    outputs = f"--predictions p.csv{suffix} --windows w.csv{suffix} --window 300"
    run(f"data.csv --limit 1000 {FRESH} {outputs}")
    run(f"data.csv --limit 2000 --load c {outputs}")
    assert not caplog.text
    with Path(f"p.csv{suffix}").open("ab") as file:
        file.write(b"2000,lo")  # as a power cut would leave it
    run(f"data.csv --load c {outputs}")
    assert "replacing it from row 1,000 on" in caplog.text
    assert column(f"p.csv{suffix}", "row") == list(range(ROWS))
    assert column(f"w.csv{suffix}", "first_row") == list(range(0, ROWS, 300))


def test_new_files_start_where_the_old_ones_end_however_often_they_are_written():
    run(f"data.csv --limit 1000 {FRESH} --predictions p1.csv --windows w1.csv --window 300")
    for _ in range(2):
        run("data.csv --load c --predictions p2.csv --windows w2.csv --window 300")
        assert column("p1.csv", "row") + column("p2.csv", "row") == list(range(ROWS))
        assert (column("w1.csv", "last_row")[-1], column("w2.csv", "first_row")[:2]) == (999, [1000, 1200])


def test_a_file_that_would_have_a_gap_is_refused():
    run(f"data.csv --limit 1000 {FRESH} --predictions p.csv")
    run(f"data.csv --limit 2000 {AGAIN}")
    assert "name another file for the rows from 2,000 on" in refusal(f"data.csv {AGAIN} --predictions p.csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("data.csv --load c --trees 4", "learner.trees is 3 in c, not 4"),
        ("data.csv --load c --seed 1", "learner.seed is 0 in c, not 1"),
        ("data.csv --load c --preset large --trees 3", "learner.depth is 4 in c, not 20"),
        ("data.csv --load c --spec other.toml", "differs from c in its features"),
        ("data.csv --load c --label flag", "--label differs from c"),
        ("data.csv --load absent", "absent: No such file"),
        ("data.csv --load forest.toml", "forest.toml is not a checkpoint"),
        ("data.csv --load c --limit 500", "--limit counts from the first row"),
        ("short.csv --load c", "is shorter"),
        ("data.csv --load c --start-row 3001", "beyond the 3,000 rows"),
        ("data.csv --start-row 5", "add --load"),
        ("data.csv --save-every 5", "add --save"),
        ("data.csv --save data.csv", "is an input"),
        ("data.csv --save short.csv --predictions p.csv", "short.csv exists and is not a checkpoint"),
        ("data.csv --save absent/c --predictions p.csv", "cannot write absent/c: No such file"),
        ("data.csv --save new --predictions ./new", "its own file"),
        ("data.csv --load c --windows c", "its own file"),
        ("data.csv --load c --predictions p.csv --windows short.csv", "short.csv is not the file"),
        ("data.csv --load c --predictions edited.csv", "edited.csv is not the file"),
        ("data.csv --load c --predictions p.csv --port absent", "model backend takes no port"),
    ],
)
def test_refusals_harm_nothing(arguments, message):
    run(f"data.csv --limit 1000 {FRESH} --predictions p.csv")
    write_rows("short.csv", 0, 600)
    Path("other.toml").write_text(text("forest.toml").replace("bits = 8", "bits = 9"))
    Path("edited.csv").write_text(text("p.csv").replace("low", "mid", 1))
    assert message in refusal(arguments)


def test_a_checkpoint_is_replaced_by_another_forest_only_with_force():
    run(f"data.csv --limit 100 {FRESH}")
    run("data.csv --limit 30 --spec forest.toml --save other")
    for options in (FRESH, "--load other --save c"):
        assert "c holds a forest; continue it with --load" in refusal(f"data.csv --limit 50 {options}")
    assert Checkpoint.load(Path("c")).progress.tally.rows == 100
    run(f"data.csv --limit 50 {FRESH} --force")
    assert Checkpoint.load(Path("c")).progress.tally.rows == 50


def test_force_replaces_only_the_outputs_that_cannot_be_continued():
    run(f"data.csv --limit 100 {FRESH} --predictions p.csv")
    Path("w.csv").write_text("my notes\n")
    resumed = "data.csv --limit 200 --load c --predictions p.csv --windows w.csv"
    assert "--force" in refusal(resumed)
    run(f"{resumed} --force")
    assert [line.split(",")[0] for line in text("p.csv").splitlines()[1:]] == list(map(str, range(200)))
    assert text("w.csv").splitlines()[1].startswith("100,199,")


def test_passing_over_a_shorter_copy_does_not_forget_the_rest():
    write_rows("shorter.csv", 0, 1000)
    run(f"data.csv {FRESH}")
    run(f"shorter.csv {AGAIN} --start-row 1000")
    assert run(f"data.csv {AGAIN}")[0]["samples"] == ROWS
