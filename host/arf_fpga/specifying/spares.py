"""How many codes a specification keeps for the classes and categories that a stream brings later."""

from collections.abc import Collection

from arf_hdl.spec import Categorical, Spec

_USUAL_CLASSES = 2  # few, since every leaf and slot has counters for each
_USUAL_CATEGORIES = 4
_TRUTHS, _BITS = {"false", "true"}, {"0", "1"}


def with_spares(spec: Spec, classes: int | None = None, categories: int | None = None) -> Spec:
    """Every binary and nominal feature gets `categories` or more. None leaves them as they are."""
    wanted = {name: classes if name == spec.label.name else categories for name in spec.categoricals}
    return _with(spec, {name: spare for name, spare in wanted.items() if spare is not None})


def with_usual_spares(spec: Spec, complete: Collection[str] = ()) -> Spec:
    """A few for each column that may have more values: not for a flag, nor for those named `complete`."""
    wanted = {}
    for name, column in spec.categoricals.items():
        values, is_label = {value.lower() for value in column.declared}, column is spec.label
        if name not in complete and values != _TRUTHS and (is_label or values != _BITS):
            wanted[name] = min(_USUAL_CLASSES if is_label else _USUAL_CATEGORIES, column.most - column.count)
    return _with(spec, wanted)


def _with(spec: Spec, wanted: dict[str, int]) -> Spec:
    columns = spec.categoricals
    return spec.with_columns(
        {
            name: {"spare": _filling_the_bits(columns[name], n) if n and name != spec.label.name else n}
            for name, n in wanted.items()
        }
    )


def _filling_the_bits(feature: Categorical, spare: int) -> int:
    taken = feature.first_code + len(feature.declared)
    codes = 2 ** (taken + spare - 1).bit_length()
    return max(spare, min(codes - taken, feature.most - len(feature.declared)))


def with_adoptions(spec: Spec, saved: Spec) -> Spec:
    """`spec`, with the names that its spare codes have in a forest that was `saved`."""
    earlier = saved.categoricals
    return spec.with_columns(
        {
            name: {"adopted": earlier[name].adopted}
            for name, column in spec.categoricals.items()
            if name in earlier
            and earlier[name].names[: len(column.names)] == column.names
            and (earlier[name].declared, earlier[name].spare) == (column.declared, column.spare)
        }
    )
