"""Tables as commented TOML. The comments are the models' own docstrings and descriptions."""

import json
from collections.abc import Iterator, Sequence
from inspect import cleandoc

from arf_hdl.spec.features import Feature
from arf_hdl.spec.settings import Table

_WIDTH = 110
_LAST = ("spare", "adopted")  # as their codes are


def comment(text: str) -> Iterator[str]:
    return (f"# {line}".rstrip() for line in cleandoc(text).splitlines())


def fields(table: Table, names: Sequence[str]) -> Iterator[str]:
    for name in names:
        value, description = getattr(table, name), type(table).model_fields[name].description
        if value is None or (name in _LAST and not value and not description):
            continue
        yield from comment(description or "")
        line = f"{name} = {_literal(value)}"
        if isinstance(value, tuple) and len(line) > _WIDTH:
            yield from (f"{name} = [", *(f"    {_literal(item)}," for item in value), "]")
        else:
            yield line


def section(name: str, table: Table) -> Iterator[str]:
    yield from ("", *comment(table.__doc__ or ""), f"[{name}]")
    yield from fields(table, _names(table))


def feature_sections(features: Sequence[Feature]) -> Iterator[str]:
    yield from ("", *comment("The features, in the order of a sample's codes. The code of each kind is:"))
    for kind in Feature.__args__:
        yield f"#   {kind.model_fields['kind'].default}: {kind.__doc__}"
    for feature in features:
        yield from ("", "[[features]]", *fields(feature, _names(feature)))


def _names(table: Table) -> list[str]:
    return sorted(type(table).model_fields, key=_LAST.__contains__)


def _literal(value: object) -> str:
    # JSON's scalars and arrays are TOML's too, except that TOML wants DEL escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
