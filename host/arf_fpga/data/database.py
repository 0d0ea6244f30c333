"""duckdb, as a reader of local files and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    )


@contextmanager
def interruptible() -> Iterator[None]:
    """Around a query, in which duckdb turns Ctrl-C into an ordinary error."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
