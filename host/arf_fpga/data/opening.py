"""From a DATA argument to its source."""

import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arf_fpga.data.arff.file import ArffFile
from arf_fpga.data.arff.parsing import is_arff
from arf_fpga.data.cells import to_text
from arf_fpga.data.compression import is_compressed
from arf_fpga.data.csv.file import CsvFile
from arf_fpga.data.marks import with_missing
from arf_fpga.data.notes import logger
from arf_fpga.data.parquet_file import ParquetFile, is_parquet
from arf_fpga.data.pipe import Pipe
from arf_fpga.data.replay import Replayed
from arf_fpga.data.source import Source
from arf_fpga.data.streams import STREAMS
from arf_fpga.data.streams.source import open_stream
from arf_fpga.data.text_file import TextFile
from arf_hdl.errors import ArfError
from arf_hdl.spec import Reading, Spec
from arf_hdl.spec.validation import naming_the_field

_UNSAID = Reading()
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
# A pipe that ends within these bounds is read like a file. Inference needs more of it than reading does.
_HEAD_TO_INFER = {"patience": 2.0, "most": 128 << 20}
_HEAD_TO_READ = {"patience": 0.05, "most": 1 << 20}
_MOST_ATTEMPTS = 20  # at finding the table in the lines of a pipe


@contextmanager
def open_source(
    data: str,
    *,
    seed: int = 0,
    given: Reading = _UNSAID,
    saved: Spec | None = None,
    binary: bool = False,
    replay: bool = False,
    live: bool = False,
) -> Iterator[Source]:
    """Open a built-in stream, a file, or `-` for standard input.

    `given` is what the user says of the file, and a `saved` specification settles what is still in doubt.
    `binary` gives a built-in stream the papers' features. `replay` pays if all of a file is read twice.
    With `live`, a pipe that goes on is not awaited: the source is its head, and has a `pipe` to follow.
    """
    if data in STREAMS:
        yield open_stream(data, seed, binary)
        return
    if binary:
        raise ArfError(f"--binary is for the built-in streams; leave it out for {data}")
    if data == "-" and sys.stdin is None:
        raise ArfError("standard input is closed; pipe the rows in, or name a file")
    with ExitStack() as stack:
        folder, path = Path(stack.enter_context(TemporaryDirectory())), Path(data)
        is_pipe = data == "-" or path.is_fifo() or path.is_char_device()
        name = "standard input" if data == "-" else data
        opener = _Opener(folder / "spool" if is_pipe else _existing(path, data), name, folder, given, saved)
        if is_pipe:
            stream: Any = sys.stdin.buffer if data == "-" else stack.enter_context(path.open("rb"))
            source = opener.of_pipe(Pipe(stream, opener.path), live and not stream.seekable())
        else:
            source = opener.of_file()
        _note_guesses(source, given)
        source = with_missing(source, [*dict.fromkeys([*opener.kept.missing, *given.missing])])
        yield Replayed(source, folder / "blocks") if replay and not source.pipe else source


def given_reading(
    header: bool | None,
    separator: str | None,
    decimal: str | None,
    encoding: str | None,
    title_rows: int | None,
    missing: Iterable[Any],
) -> Reading:
    """From the options of a command, or the keywords of `infer_spec`."""
    separator = _SEPARATOR_NAMES.get(separator, separator) if separator else separator
    marks = tuple(dict.fromkeys(to_text(mark).strip() for mark in missing))
    fields = {"header": header, "separator": separator, "decimal": decimal, "encoding": encoding}
    with naming_the_field():
        return Reading.model_validate(fields | {"title_rows": title_rows, "missing": marks})


def is_binary_by_default(data: str, preset: str | None, saved: Spec | None = None) -> bool:
    """A saved specification has fixed the features; otherwise the published design brings its own."""
    wanted = all(feature.kind == "binary" for feature in saved.features) if saved else preset == "ridder"
    return wanted and data in STREAMS


class _Opener:
    def __init__(self, path: Path, name: str, folder: Path, given: Reading, saved: Spec | None) -> None:
        self.path, self._name, self._folder, self._given, self._saved = path, name, folder, given, saved
        self.kept = saved.reading if saved else _UNSAID
        self._text = TextFile(path, name, given.encoding, self.kept.encoding)

    def of_file(self) -> Source:
        source: Source
        if is_parquet(self.path):
            source = ParquetFile(self.path, self._name, self._folder)
        else:
            file = self._text
            known: Collection[str] = set(self._saved.columns) if self._saved else ()
            source = ArffFile(file) if is_arff(file) else CsvFile(file, self._given, self.kept, known)
        source.is_file, source.pipe = True, self._text.pipe
        return source

    def of_pipe(self, pipe: Pipe, live: bool) -> Source:
        """It waits for the first row, and no longer than that takes."""
        head = _HEAD_TO_READ if self._saved else _HEAD_TO_INFER
        attempts = 0
        while True:
            pipe.spool_some(**head if live else {})
            if is_compressed(pipe.spool) or is_parquet(pipe.spool):
                pipe.spool_some()
            self._text.pipe = None if pipe.is_spooled else pipe
            if pipe.is_spooled:
                return self.of_file()
            attempts += not is_arff(self._text)
            is_final = attempts == _MOST_ATTEMPTS or pipe.spool.stat().st_size >= head["most"]
            try:
                source = self.of_file()
            except ArfError:
                if is_final:
                    raise
                continue
            is_known = self._saved is None or self._saved.label.name in source.columns
            if is_final or (is_known and source.count_rows()):
                return source


def _existing(path: Path, data: str) -> Path:
    if path.is_dir():
        raise ArfError(f"{data}: Is a directory; name one file")
    if path.exists():
        return path
    close = get_close_matches(data, STREAMS, n=1)
    remedy = f"did you mean {close[0]}?" if close else "`arf-fpga streams` lists the streams"
    raise ArfError(f"{data}: no such file or built-in stream; {remedy}")


def _note_guesses(source: Source, given: Reading) -> None:
    if not isinstance(source, CsvFile):
        return
    layout = source.layout
    if layout.title_rows and given.title_rows is None:
        logger.warning("%s: skipped the title above line %d", source.name, layout.title_rows + 1)
    if layout.has_units:
        logger.warning("%s: skipped the row of units", source.locate(layout.first_line - 1))
    if layout.has_row_names:
        logger.warning("%s: the header is one name short; skipped the first column as row names", source.name)
