"""From a DATA argument to its source."""

import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from arf_fpga.data.arff_file import ArffFile, is_arff
from arf_fpga.data.csv_file import CsvFile
from arf_fpga.data.replay import Replayed
from arf_fpga.data.source import Source
from arf_fpga.data.text_file import TextFile
from arf_fpga.streams import STREAMS
from arf_fpga.streams.source import open_stream
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec


@contextmanager
def open_source(
    data: str,
    *,
    seed: int = 0,
    header: bool | None = None,
    known_names: Collection[str] = (),
    binary: bool = False,
    replay: bool = False,
) -> Iterator[Source]:
    """Open a built-in stream, a file, or `-` for standard input.

    `binary` gives a built-in stream the papers' features. `replay` pays if all of a file is read twice.
    """
    if data in STREAMS:
        yield open_stream(data, seed, binary)
        return
    if binary:
        raise ArfError(f"--binary is for the built-in streams; leave it out for {data}")
    with _rereadable(data) as file, TemporaryDirectory() as folder:
        source = ArffFile(file) if is_arff(file) else CsvFile(file, header, known_names)
        yield Replayed(source, Path(folder)) if replay else source


def is_binary_by_default(data: str, preset: str | None, saved: Spec | None = None) -> bool:
    """A saved specification has fixed the features; otherwise the published design brings its own."""
    wanted = all(feature.kind == "binary" for feature in saved.features) if saved else preset == "ridder"
    return wanted and data in STREAMS


@contextmanager
def _rereadable(data: str) -> Iterator[TextFile]:
    path = Path(data)
    if data == "-" or path.is_fifo():
        with TemporaryDirectory() as folder:
            spool = Path(folder, "spool")
            with nullcontext(sys.stdin.buffer) if data == "-" else path.open("rb") as pipe:
                with spool.open("wb") as copy:
                    shutil.copyfileobj(pipe, copy)
            yield TextFile(spool, "standard input" if data == "-" else data)
    elif path.exists():
        yield TextFile(path, data)
    else:
        close = get_close_matches(data, STREAMS, n=1)
        remedy = f"did you mean {close[0]}?" if close else "`arf-fpga streams` lists the streams"
        raise ArfError(f"{data}: no such file or built-in stream; {remedy}")
