"""What the user is told of their data, beside the result."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from arf_hdl.errors import ArfError

T = TypeVar("T")

_OPTION = re.compile(r"(?<= )--(?:no-)?([a-z]+(?:-[a-z]+)*)")
_is_quiet = ContextVar("is_quiet", default=False)

logger = logging.getLogger(__name__)
logger.addFilter(lambda note: not _is_quiet.get())


def quietly(call: Callable[..., T], *arguments: Any) -> T:
    """Without notes, in this thread alone."""
    token = _is_quiet.set(True)
    try:
        return call(*arguments)
    finally:
        _is_quiet.reset(token)


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Around a call from Python. An error whose remedy is a command's option also names the keyword."""
    try:
        yield
    except ArfError as error:
        options = dict.fromkeys(_OPTION.findall(str(error)))
        if options and not hasattr(error, "__notes__"):
            keywords = ", ".join(f"{option.replace('-', '_')}=" for option in options)
            error.add_note(f"In Python, give infer_spec {keywords}")
        raise
