"""Compression and encodings."""

import bz2
import gzip
import lzma
import random
import zipfile

import pytest
from xopen import xopen

from arf_fpga import ArfError
from arf_fpga.data.text_file import TextFile
from host.data.clean_table import BODY, CLEAN

pytestmark = pytest.mark.usefixtures("each_parser")


def test_gzip(read):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, "data.csv.gz") == read(CLEAN) == read(CLEAN, "unpacked by a browser.csv.gz")
    with pytest.raises(ArfError, match="cut short"):
        read(packed[:-12], "data.csv.gz")


def test_other_compression(read, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "made.zip", "w") as archive:
        archive.writestr("folder/table.csv", CLEAN)
    for suffix in ("bz2", "xz", "zst"):
        with xopen(tmp_path / f"made.{suffix}", "wb", threads=0) as file:
            file.write(CLEAN.encode())
    for packed in [made.read_bytes() for made in tmp_path.glob("made.*")]:
        assert read(packed) == read(CLEAN)
        with pytest.raises(ArfError, match=r"cut short|zip file"):
            read(packed[:-30])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/workbook.xml", "")
    with pytest.raises(ArfError, match=r"workbook.*save the table alone as CSV"):
        read(path.read_bytes())


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress], ids=["gzip", "bzip2", "xz"])
def test_a_damaged_later_part_is_not_taken_for_the_end(write, pack):
    text = random.Random(0).randbytes(20_000).hex("\n", 10) + "\n"
    part = pack(text.encode())

    def pieces(content):
        return TextFile(write(content), "data", None, None).pieces(1000)

    assert "".join(piece.text for piece in pieces(part + part)) == text + text
    lines = []
    with pytest.raises(ArfError, match="the compressed file is damaged") as refusal:
        for piece in pieces(part + b"?" + part[1:]):
            lines += piece.text.splitlines()
    assert lines == text.splitlines()[: len(lines)]
    assert f"data, from line {len(lines) + 1} on: " in str(refusal.value)


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
def test_a_small_damaged_last_part_is_refused(read, pack):
    head, tail = pack(CLEAN.encode()), pack(BODY.encode())
    assert read(head + tail) == read(CLEAN + BODY)
    with pytest.raises(ArfError, match="the compressed file is damaged"):
        read(head + b"?" + tail[1:])


def test_zeros_after_the_last_part_are_padding(read):
    assert read(bz2.compress(CLEAN.encode()) + bytes(16)) == read(CLEAN)


def test_letters_outside_ascii_may_first_come_late(read, caplog):
    text = CLEAN + BODY * 1600 + "3,grün €,no\n"
    assert read(text.encode("cp1252")) == read(text)
    assert "is read as cp1252" in caplog.text
    russian = CLEAN.replace("red", "красный")
    assert read(russian.encode("cp1251"), encoding="cp1251") == read(russian)
