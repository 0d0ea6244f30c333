"""The data, parsed and coded once, as a file of words that every run reads."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.coding.encoding import UNLABELLED, Encoder, Rows
from arf_fpga.request import Request
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec

Words = Path | NDArray[np.uint8]  # the file, or its bytes for a worker that cannot reach it
_BLOCK_ROWS = 2**14


class CodedRows(NamedTuple):
    name: str
    spec: Spec
    path: Path
    digest: str  # of the rows and of what their codes mean


def code_rows(request: Request, path: Path) -> CodedRows:
    digest, labelled = sha256(), False
    with request.open(all_rows=True, must_fit=False) as (spec, source), path.open("wb") as file:
        encoder = Encoder(spec, grow=spec.grow)
        for rows in request.rows(spec, source, encoder=encoder):
            words = np.empty((len(rows.labels), len(spec.features) + 1), _word(spec))
            words[:, :-1], words[:, -1] = rows.codes, rows.labels - UNLABELLED
            file.write(words.data)
            digest.update(words.data)
            labelled |= bool(words[:, -1].any())
    if not labelled:
        raise ArfError(
            f"no row of {source.name} has a label, so there is no accuracy to compare; check --label"
        )
    spec = encoder.spec  # with the codes that the rows added
    digest.update(spec.model_dump_json(include={"features", "label"}).encode())
    return CodedRows(Path(source.name).name, spec, path, digest.hexdigest())


def read_rows(words: Words, spec: Spec) -> Iterator[Rows]:
    content = np.memmap(words, mode="r") if isinstance(words, Path) else words
    table = content.view(_word(spec)).reshape(-1, len(spec.features) + 1)
    for start in range(0, len(table), _BLOCK_ROWS):
        block = np.asarray(table[start : start + _BLOCK_ROWS])
        yield Rows(block[:, :-1].astype(np.uint32), block[:, -1].astype(np.int16) + UNLABELLED)


def _word(spec: Spec) -> str:
    return "<u2" if max(feature.bits for feature in spec.features) <= 16 else "<u4"
