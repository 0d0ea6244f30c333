"""A specification from a source's rows, and from the roles that the user gives its columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from arf_fpga.data.cells import to_number
from arf_fpga.data.notes import logger
from arf_fpga.data.source import Source, abridge
from arf_fpga.specifying.category_survey import CategorySurvey, too_many_classes
from arf_fpga.specifying.open_survey import OpenSurvey
from arf_fpga.specifying.screening import LabelCopies, Screen
from arf_hdl.errors import ArfError
from arf_hdl.spec import MAX_CLASSES, MAX_FEATURES, Feature, Hardware, IntegerFeature, Label, Learner, Spec
from arf_hdl.spec.validation import naming_the_field

Reference = str | int  # a column's name or 0-based index
Survey = CategorySurvey | OpenSurvey


@dataclass(frozen=True)
class Roles:
    """What the user says about columns. The rest is inferred."""

    label: Reference | None = None
    ignore: Sequence[Reference] = ()
    nominal: Sequence[Reference] = ()
    integer: Mapping[Any, str] = field(default_factory=dict)
    classes: Sequence[str] | None = None
    is_partial: bool = False  # more classes will come, so fewer than two are no error
    is_head: bool = False  # of a stream, so two numbers in a column may be the first of many
    keep: Sequence[Reference] = ()  # as features, though they look like ids or dates


def infer_from_source(source: Source, roles: Roles, learner: Learner, hardware: Hardware) -> Spec:
    label, ignore, names = _divide_columns(source, roles)
    source.skip(ignore)
    features: dict[str, Feature | None] = {
        source.column(column): _integer(source.column(column), kind) for column, kind in roles.integer.items()
    }
    nominal = {*map(source.column, roles.nominal), *source.categories}
    surveys: dict[str, Survey] = {
        name: CategorySurvey(source, name)
        if name in nominal
        else OpenSurvey(source, name, is_head=roles.is_head)
        for name in names
        if name not in features
    }
    labels = CategorySurvey(source, label, is_label=True)
    screened = {*surveys} - nominal - {*map(source.column, roles.keep)} if source.is_file else set()
    left_out = _survey_and_screen(source, surveys, (label, labels), screened, len(names))
    names = [name for name in names if name not in left_out]
    with naming_the_field():
        classes = roles.classes or _classes(source, label, labels.classes(nominal=label in nominal), roles)
        features |= {name: survey.feature() for name, survey in surveys.items() if name in names}
        if mixed := {name: CategorySurvey(source, name) for name in names if features[name] is None}:
            for columns, places in source.blocks(mixed):
                for name, survey in mixed.items():
                    survey.add(columns[name], places)
            features |= {name: survey.feature() for name, survey in mixed.items()}
        return Spec(
            features=tuple(feature for name in names if (feature := features[name])),
            label=Label(
                name=label, classes=tuple(classes), spare=max(2 - len(classes), 0) * roles.is_partial
            ),
            ignore=(*ignore, *left_out),
            reading=source.reading,
            learner=learner,
            hardware=hardware,
        )


def _survey_and_screen(
    source: Source,
    surveys: Mapping[str, Survey],
    label: tuple[str, CategorySurvey],
    screened: Collection[str],
    features: int,
) -> list[str]:
    """One pass. Returns the ids and dates among the `screened` columns, but never all the features."""
    screens = {
        name: Screen(name, is_unnamed_first=name == source.unnamed_first)
        for name in surveys
        if name in screened
    }
    copies = LabelCopies([*surveys] if source.is_file else [])
    active = {**surveys, label[0]: label[1]}
    left_out: dict[str, str] = {}

    def leave_out(name: str) -> None:
        if (verdict := screens.pop(name).verdict) and len(left_out) + 1 < features:
            left_out[name] = verdict
            del active[name]
            source.skip([name])

    for columns, places in source.blocks({n for n, s in active.items() if isinstance(s, CategorySurvey)}):
        for name, screen in list(screens.items()):
            screen.add(columns[name])
            if screen.is_settled:
                leave_out(name)
        for name, survey in active.items():
            survey.add(columns[name], places)
        copies.add({name: columns[name] for name in active}, columns[label[0]])
    for name in list(screens):
        leave_out(name)

    names = [name for name in surveys if name in left_out]
    if names:
        found = ", ".join(f"{name!r} ({left_out[name]})" for name in names)
        logger.warning("%s: left out %s; --keep COLUMN makes one a feature", source.name, found)
    if copies.names:
        logger.warning(
            "%s: %s gives the label away in every row; if it is a copy of it, use --ignore",
            *(source.name, abridge(copies.names)),
        )
    return names


def _divide_columns(source: Source, roles: Roles) -> tuple[str, list[str], list[str]]:
    """The label, the ignored columns and the features."""
    ignore = list(dict.fromkeys(map(source.column, roles.ignore)))
    kept = [name for name in source.columns if name not in ignore]
    if len(kept) < 2:
        raise ArfError(
            f"{source.name} needs a feature and a label, but has only {abridge(kept) or 'ignored columns'}; "
            "if its columns are not separated by commas, semicolons, tabs or |, give --separator"
        )
    label = kept[-1] if roles.label is None else source.column(roles.label)
    integer = [source.column(column) for column in roles.integer]
    if clash := {label, *map(source.column, roles.nominal)} & {*ignore, *integer}:
        raise ArfError(
            f"column {min(clash)!r} has two roles among --label, --ignore, --nominal and --integer"
        )
    kept.remove(label)
    if len(kept) > MAX_FEATURES:
        raise ArfError(f"{source.name} has {len(kept):,} features; the most is {MAX_FEATURES:,}")
    return label, ignore, kept


def _integer(name: str, kind: str) -> IntegerFeature:
    match = re.fullmatch(r"([us])(\d{1,2})", str(kind))
    if not match or not 1 <= int(match[2]) <= 32:
        raise ArfError(f"column {name!r}: an integer type is u1 to u32, or s1 to s32, not {kind!r}")
    return IntegerFeature(name=name, bits=int(match[2]), signed=match[1] == "s")


def _classes(source: Source, label: str, classes: list[str], roles: Roles) -> list[str]:
    if len(classes) > MAX_CLASSES:
        raise too_many_classes(source, label)
    if not classes and not source.count_rows():
        raise ArfError(f"{source.name} has no rows")
    if len(classes) < 2 and not roles.is_partial:
        found = f"only the class {classes[0]!r}" if classes else "no values"
        raise ArfError(
            f"{source.name}: the label {label!r} has {found}; "
            "choose a column of classes with --label, leave this one out with --ignore, "
            "or await more with --spare-classes"
        )
    marks = [text for text in classes if (number := to_number(text)) != number]
    if marks and label not in source.categories:
        logger.warning(
            "%s: the label %s is read as a class; if it means unlabelled, leave such cells blank",
            *(source.name, abridge(marks)),
        )
    return classes
