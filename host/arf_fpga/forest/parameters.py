"""A forest's parameters, by the conventions of river and scikit-learn. It needs neither library."""

from contextlib import suppress
from copy import deepcopy
from inspect import getattr_static, signature
from os import PathLike
from types import FunctionType
from typing import Any, Self

import numpy as np

from arf_hdl.errors import ArfError
from arf_hdl.spec import Hardware, Learner, Spec
from arf_hdl.spec.presets import choose_settings

LINK_OPTIONS = ("port", "baud", "timeout", "xclbin", "device")
_SETTINGS = {*Learner.model_fields, *Hardware.model_fields}
_HIDDEN = {"spec": "_given_spec", "backend": "_backend_name"}  # as attributes, those are the running forest's


class Parameters:
    """Keeps each parameter as it was given, as both libraries' `clone` requires."""

    _multiclass = True
    _is_stochastic = False  # without a seed, it is the specification's

    def __init__(
        self,
        spec: Spec | None = None,
        backend: str = "model",
        *,
        trees: int | None = None,
        seed: int | None = None,
        preset: str | None = None,
        passes: int | None = None,
        label_delay: int = 0,
        recency: bool = True,
        port: str | None = None,
        baud: int | None = None,
        timeout: float | None = None,
        xclbin: str | PathLike[str] | None = None,
        device: int | str | None = None,
        **settings: Any,
    ) -> None:
        self._given_spec, self._backend_name = spec, backend
        self.trees, self.seed, self.preset, self.passes = trees, seed, preset, passes
        self.label_delay, self.recency = label_delay, recency
        self.port, self.baud, self.timeout, self.xclbin, self.device = port, baud, timeout, xclbin, device
        self._settings = settings
        self._begin()

    def _begin(self) -> None:
        """What follows the parameters in `__init__`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments. Other settings than `trees` and `seed` are there if given."""
        return {name: getattr(self, _HIDDEN.get(name, name)) for name in _DEFAULTS} | self._settings

    def set_params(self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params().keys() - _SETTINGS:
            known = [*_DEFAULTS, *sorted(_SETTINGS - _DEFAULTS.keys())]
            raise ArfError(f"Forest has no parameter {min(unknown)!r}; choose from {', '.join(known)}")
        for name, value in parameters.items():
            if name in _DEFAULTS:
                setattr(self, _HIDDEN.get(name, name), value)
            else:
                self._settings[name] = value
        return self

    def _chosen_settings(self, base: Spec | None) -> tuple[Learner, Hardware]:
        given = {"trees": self.trees, "seed": self.seed} | self._settings
        # A grid is often a NumPy array.
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in given.items() if v is not None}
        return choose_settings(base, self.preset, plain)

    def __repr__(self) -> str:
        changed = {
            name: "Spec(...)" if isinstance(value, Spec) else repr(value)
            for name, value in self.get_params().items()
            if repr(_DEFAULTS.get(name)) != repr(value)
        }
        return f"{type(self).__name__}({', '.join(f'{name}={text}' for name, text in changed.items())})"

    def clone(self, new_params: dict[str, Any] | None = None, include_attributes: bool = False) -> Self:
        """A forest that has learnt nothing, and opens its backend only when it is used."""
        twin = deepcopy(self) if include_attributes else type(self)()
        return twin.set_params(**self.get_params() | (new_params or {}))

    def __sklearn_clone__(self) -> Self:
        return self.clone()

    def _get_params(self) -> dict[str, Any]:
        return self.get_params()

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(allow_nan=True, sparse=True),
        )


_DEFAULTS = {
    name: parameter.default
    for name, parameter in signature(Parameters).parameters.items()
    if parameter.kind != parameter.VAR_KEYWORD
}


def _join_river() -> None:
    """Become a river classifier, with its methods. river's base takes a hundredth of a second to import.

    Plain inheritance would fail scikit-learn's checks, which refuse a base class that has `_more_tags`.
    """
    from river.base import Classifier

    for name in {*dir(Classifier)} - {*dir(Parameters)}:
        if isinstance(member := getattr_static(Classifier, name), FunctionType | property | classmethod):
            setattr(Parameters, name, member)
    Classifier.register(Parameters)


with suppress(ImportError):
    _join_river()
