"""`infer_spec`, which is `init` for Python: from a path or a table, and keywords."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import numpy as np

from arf_fpga.data.cells import to_text
from arf_fpga.data.marks import with_missing
from arf_fpga.data.memory import MemoryTable, as_column, columns_of, same_values, title_of, unused_name
from arf_fpga.data.notes import logger, naming_keywords
from arf_fpga.data.opening import given_reading, is_binary_by_default, open_source
from arf_fpga.data.source import abridge
from arf_fpga.specifying.from_source import Reference, Roles, infer_from_source
from arf_fpga.specifying.spares import with_spares
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec
from arf_hdl.spec.presets import choose_settings


@naming_keywords()
def infer_spec(
    data: Any,
    y: Any = None,
    *,
    label: Reference | None = None,
    ignore: Reference | Iterable[Reference] = (),
    nominal: Reference | Iterable[Reference] = (),
    keep: Reference | Iterable[Reference] = (),
    integer: Mapping[Any, str] | None = None,
    classes: Iterable[Any] | None = None,
    spare_classes: int = 0,
    spare_categories: int = 0,
    grow: bool = False,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    title_rows: int | None = None,
    missing: Any = (),
    binary: bool | None = None,
    preset: str | None = None,
    **settings: Any,
) -> Spec:
    """Infer a specification from a file, the name of a built-in stream, or a table in memory.

    The labels are `y`, or else the column `label`, or else the last column; `classes` declares them if the
    data lacks some. Values that come later take spare codes, to which the model adds if it may `grow`.
    `integer` maps columns to types such as "u12" or "s16". `missing` names marks such as -9999, which then
    hold for all of the forest's rows. `binary` gives a built-in stream the papers' features.
    `settings` are fields of the learner or the hardware, such as `trees=10`.
    """
    settings = {
        key: value.item() if isinstance(value, np.generic) else value for key, value in settings.items()
    }
    learner, hardware = choose_settings(None, preset, settings)
    is_path = isinstance(data, str | PathLike)
    if y is not None and (is_path or label is not None):
        raise ArfError("y goes with a table in memory and no label=; otherwise name the label's column")
    declared = None if classes is None else [to_text(value) for value in classes]
    roles = Roles(
        label,
        _listed(ignore),
        _listed(nominal),
        integer or {},
        declared,
        is_partial=grow or spare_classes > 0,
        keep=_listed(keep),
    )
    given = given_reading(header, separator, decimal, encoding, title_rows, _listed(missing))
    if is_path:
        binary = is_binary_by_default(fspath(data), preset) if binary is None else binary
        with open_source(fspath(data), seed=learner.seed, given=given, binary=binary) as source:
            spec = infer_from_source(source, roles, learner, hardware)
    else:
        for keyword in given.model_dump(exclude_defaults=True, exclude={"missing"}):
            logger.warning("%s= is for reading a file, and has no effect on a table in memory", keyword)
        table, roles = (MemoryTable(columns_of(data)), roles) if y is None else _with_labels(data, y, roles)
        spec = infer_from_source(with_missing(table, given.missing), roles, learner, hardware)
    return with_spares(spec, spare_classes or None, spare_categories or None).with_fields(grow=grow)


def _listed(values: Any) -> list[Any]:
    if values is None:
        return []
    return [values] if isinstance(values, str) or not np.iterable(values) else list(values)


def _with_labels(data: Any, y: Any, roles: Roles) -> tuple[MemoryTable, Roles]:
    """The data and `y` as one table, in which no feature gives the label away."""
    columns, labels = columns_of(data), as_column(y, "y")
    title = title_of(y)
    copies = [name for name, cells in columns if same_values(cells, labels)]
    others = {name for name, _ in columns}.difference(copies)
    label = title if isinstance(title, str) else unused_name("label", others)
    if label in copies or title in [name for name, _ in columns]:
        columns = [(name, labels if name == label else cells) for name, cells in columns]
    else:
        columns.append((label, labels))
    if copies := [name for name in copies if name != label]:
        logger.warning("equal to y in every row, so left out: %s", abridge(copies))
    return MemoryTable(columns), replace(roles, label=label, ignore=[*roles.ignore, *copies])
