"""duckdb, as a reader of local files and nothing else."""

import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    )
