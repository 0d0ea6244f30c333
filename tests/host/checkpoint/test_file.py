"""The file: what every release must open, and what it must refuse."""

import json
import os
import shutil
import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from arf_fpga import ArfError, Forest
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.checkpoint.archive import MANIFEST, MAX_BYTES
from command_line import folder_contents
from host.checkpoint.stream import HEADER, ROWS, line, refusal, run
from host.checkpoint.tampering import in_entry, in_manifest, rewrite

# Never write these two again. They came from: run data.csv --spec forest.toml --limit 1500 --label-delay 5
#   --label-fraction 0.9 --predictions p.csv --windows format_1_windows.csv --window 400 --save format_1.ckpt
FORMAT_1 = Path(__file__).with_name("format_1.ckpt")
FORMAT_1_WINDOWS = Path(__file__).with_name("format_1_windows.csv")
# Nor this one. It has seen 4,000 rows of the stream, which began again after 3,000, with reuse=true,
# --label-delay 5, --label-fraction 0.9 and a specification that lacked three of the towns.
FORMAT_2 = Path(__file__).with_name("format_2.ckpt")


@pytest.fixture
def saved():
    run("data.csv --spec forest.toml --limit 500 --label-delay 5 --windows w.csv --window 300 --save c")
    return Path("c")


def test_format_1_opens_and_continues():
    shutil.copy(FORMAT_1_WINDOWS, "w.csv")
    figures, notes = run(f"data.csv --load {FORMAT_1} --limit 1600 --windows w.csv --window 400 --save c")
    assert "--label-delay 5 --label-fraction 0.9" in notes
    assert "the first 1,500 rows" in notes
    assert (figures["samples"], figures["scored"]) == (1600, 1568)
    assert figures["since_load"]["accuracy"] > 0.85  # a fresh forest needs hundreds of rows for that
    windows = Path("w.csv").read_text().splitlines()
    assert windows[:-1] == FORMAT_1_WINDOWS.read_text().splitlines()[:-1]
    assert windows[-1].startswith("1200,1599,392,")
    forest = Forest.load(FORMAT_1)
    rows = [(2.0, -30, "town1", True), (20.0, -30, "town1", True), (20.0, 40, "town1", True)]
    assert [forest.predict_one(row) for row in rows] == ["low", "mid", "high"]


def test_format_2_opens_whole():
    saved = Checkpoint.load(FORMAT_2)
    assert (len(saved.image), len(saved.state), zlib.crc32(saved.state.astype("<u4"))) == (
        1562,
        1996,
        276569381,
    )
    assert (saved.progress.tally.rows, len(saved.waiting.labels)) == (4000, 5)
    assert saved.spec.features[2].adopted == ("town20", "town27", "town34")
    pool = Forest.load(FORMAT_2).backend.pool_figures()
    assert pool == {"reuse_rate": 3 / 7, "reused_trees": 3, "pool_trees": 6, "pool_states": 2}


def test_format_2_continues_to_the_recorded_results():
    Path("data.csv").write_text(HEADER + "".join(map(line, range(ROWS))) * 3)
    figures, notes = run(f"data.csv --load {FORMAT_2} --predictions p.csv")
    assert "--label-delay 5 --label-fraction 0.9" in notes
    assert "the first 4,000 rows" in notes
    recorded = {"scored": 8820, "accuracy": 7890 / 8820, "drifts": 18, "reused_trees": 9, "pool_trees": 9}
    assert {key: figures[key] for key in recorded} == recorded
    assert zlib.crc32(Path("p.csv").read_bytes()) == 1604958745


def test_the_manifest_is_enough_to_decode_the_state(saved):
    with ZipFile(saved) as archive:
        region = json.loads(archive.read(MANIFEST))["regions"]["standing"]
        words = np.frombuffer(archive.read("state/standing.u32"), "<u4")
    trust, skill = region["fields"]
    assert (trust["signed"], skill["name"], region["words"]) == (True, "skill", 1)
    assert len(words) == region["members"] * region["rows"]
    expected = Forest.load(saved).backend.state.standing["skill"]
    assert expected.any()
    assert (words >> trust["widths"][0]).tolist() == expected.tolist()


def test_any_cut_or_changed_byte_is_refused(saved):
    content = saved.read_bytes()
    places = {*range(60), *range(0, len(content), 53), *range(len(content) - 100, len(content))}
    spoilt = [content + b"\n", *(content[:place] for place in places)]
    spoilt += [content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :] for place in places]
    for variant in spoilt:
        saved.write_bytes(variant)
        with pytest.raises(ArfError, match="damaged"):
            Checkpoint.load(saved)
    assert "damaged" in refusal("data.csv --load c --save c --windows w.csv")


def test_a_newer_format_is_named(saved):
    manifest = json.dumps({"format": 3, "written_by": "arf-fpga 3.1", "unheard_of": []})
    rewrite(saved, lambda entries: entries.update({MANIFEST: manifest}) or entries.pop("spec.toml"))
    assert "c has format 3, from arf-fpga 3.1, and this version reads up to" in refusal("data.csv --load c")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (in_entry(MANIFEST, lambda text: text[:-1]), "invalid JSON"),
        (in_manifest("progress", "tally", "rows", value=-1), r"progress\.tally\.rows"),
        (in_manifest("progress", "tally", "rows", value=10), r"progress\.tally contradicts"),
        (in_manifest("progress", "tally", "confusion", value=[[1]]), r"progress\.tally contradicts"),
        (in_manifest("progress", "outputs", "open_window", value=None), r"progress\.outputs contradicts"),
        (in_manifest("progress", "caller", "labels", value=[1]), r"progress\.caller contradicts"),
        (in_manifest("waiting_rows", value=2**50), r"progress\.schedule contradicts"),
        (in_manifest("waiting_rows", value=4), "does not hold 4 waiting rows"),
        (in_manifest("regions", "leaves", "rows", value=2**40), "region 'leaves' does not fit"),
        (in_entry("spec.toml", lambda text: text.replace(b"trees = 3", b"trees = 4")), "does not fit"),
        (in_entry("spec.toml", lambda text: b"\xff" + text), "not valid TOML"),
        (in_entry("state/leaves.u32", lambda words: words * 100), r"leaves\.u32 has"),
        (in_entry("state/leaves.u32", lambda words: b"\xff" * len(words)), r"leaves\.last is out of range"),
        (in_entry("waiting/labels.i16", lambda labels: b"\5\0" * 5), "waiting row is out of range"),
        (in_entry("waiting/codes.u32", lambda codes: b"\xff" * len(codes)), "waiting row is out of range"),
        (lambda entries: entries.pop("state/rings.u32"), r"lacks state/rings\.u32"),
    ],
)
def test_contents_that_contradict_each_other_are_refused(saved, change, message):
    rewrite(saved, lambda entries: None)
    assert Checkpoint.load(saved).progress.tally.rows == 500
    rewrite(saved, change)
    with pytest.raises(ArfError, match=f"c is damaged: .*{message}"):
        Checkpoint.load(saved)


@pytest.mark.parametrize("methods", [{"spec.toml": ZIP_DEFLATED}, {"state/leaves.u32": ZIP_BZIP2}], ids=str)
def test_nothing_can_inflate_without_bound(saved, methods):
    rewrite(saved, lambda entries: None, methods)
    with pytest.raises(ArfError, match="compress"):
        Checkpoint.load(saved)


def test_an_oversized_file_is_refused_unread(saved):
    os.truncate(saved, MAX_BYTES + 1)
    with pytest.raises(ArfError, match="no checkpoint exceeds 2 GiB"):
        Checkpoint.load(saved)
    saved.unlink()


def test_a_failed_save_leaves_the_old_checkpoint_and_no_litter(saved, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    checkpoint, before = Checkpoint.load(saved), folder_contents()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(ArfError, match="cannot write c: No space left"):
        replace(checkpoint, state=np.zeros_like(checkpoint.state)).save(saved)
    assert folder_contents() == before


def test_saving_keeps_a_link_and_the_permissions(saved):
    saved.chmod(0o640)
    Path("latest").symlink_to(saved)
    run("data.csv --load latest --save latest --limit 600")
    assert Path("latest").is_symlink()
    assert (Checkpoint.load(saved).progress.tally.rows, saved.stat().st_mode & 0o777) == (600, 0o640)
