"""The streams that are measured: built-in ones, and real ones from a folder or from scikit-learn."""

import csv
import gzip
import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arf_fpga.data.opening import open_source
from arf_fpga.data.source import Source
from arf_fpga.data.streams.one_hot import Bits, OneHot
from arf_fpga.specifying.from_source import Roles, infer_from_source
from arf_hdl.cache import cached_directory
from arf_hdl.spec import Hardware, Learner, Spec

logger = logging.getLogger(__name__)

REAL_STREAMS = ("elec", "weather", "covtype", "kdd99", "phishing", "shuttle", "keystroke")
_SUFFIXES = (".csv", ".csv.gz", ".arff", ".arff.gz")
_FETCHERS = {"covtype": "fetch_covtype", "kdd99": "fetch_kddcup99"}

# A reconstruction: the values of 13 fields in the full KDD Cup file, but for each field's first.
_KDD99_BITS = {
    "protocol_type": Bits(["tcp", "udp"]),
    "flag": Bits(["REJ", "RSTO", "RSTOS0", "RSTR", "S0", "S1", "S2", "S3", "SF", "SH"]),
    "land": Bits([1]),
    "wrong_fragment": Bits([1, 3]),
    "urgent": Bits([1, 14, 2, 3, 5]),
    "num_failed_logins": Bits(range(1, 6)),
    "logged_in": Bits([1]),
    "root_shell": Bits([1]),
    "su_attempted": Bits([1, 2]),
    "num_shells": Bits([1, 2]),
    "num_access_files": Bits(range(1, 10)),
    "is_host_login": Bits([1]),
    "is_guest_login": Bits([1]),
}
_COVTYPE_NUMBERS = 10  # the columns before its bits


class Dataset(NamedTuple):
    name: str
    binary: bool = False  # with the papers' features
    path: Path | None = None  # None for a built-in stream
    digest: str = ""  # of the file

    @property
    def key(self) -> str:
        return repr((self.name, self.binary, self.digest))

    @contextmanager
    def open(self, learner: Learner, hardware: Hardware) -> Iterator[tuple[Spec, Source]]:
        with open_source(
            str(self.path or self.name), seed=learner.seed, binary=self.binary and not self.path, replay=True
        ) as source:
            if self.binary and self.path:
                covtype_bits = dict.fromkeys(source.columns[_COVTYPE_NUMBERS:-1], Bits([1]))
                source = OneHot(source, {"covtype": covtype_bits, "kdd99": _KDD99_BITS}[self.name])
            yield infer_from_source(source, Roles(), learner, hardware), source


def find_real(name: str, folder: Path | None) -> Dataset | None:
    """From the folder if one is named, or else through scikit-learn. None, with a note, if it is absent."""
    path = _in_folder(name, folder) if folder else _fetched(name)
    if path is None:
        logger.warning("%s is left out: put %s.csv in a folder, and name that with --data", name, name)
        return None
    return Dataset(name, path=path, digest=file_digest(path))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _in_folder(name: str, folder: Path) -> Path | None:
    return next((path for suffix in _SUFFIXES if (path := folder / f"{name}{suffix}").is_file()), None)


def _fetched(name: str) -> Path | None:
    if name not in _FETCHERS:
        return None
    return cached_directory("datasets", [name], partial(_fetch, name)) / f"{name}.csv.gz"


def _fetch(name: str, folder: Path) -> None:
    from sklearn import datasets

    table = getattr(datasets, _FETCHERS[name])()
    with gzip.open(folder / f"{name}.csv.gz", "wt", compresslevel=1, newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*table.feature_names, "label"])
        for row, label in zip(table.data, table.target, strict=True):
            writer.writerow(
                cell.decode() if isinstance(cell, bytes) else cell for cell in [*row.tolist(), label]
            )
