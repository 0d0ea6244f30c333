"""Directories that are slow to make, so are made once and shared by every process of this user."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_dir

from arf_hdl.errors import ArfError


def cache_root() -> Path:
    """The user's cache directory, or `ARF_FPGA_CACHE`. It is safe to delete while nothing runs."""
    return Path(os.environ.get("ARF_FPGA_CACHE") or user_cache_dir("arf-fpga")).expanduser().absolute()


def cached_directory(kind: str, key: Sequence[str], build: Callable[[Path], None]) -> Path:
    """The directory for `key`, which `build` fills if nobody has done so yet.

    `key` must hold all that the contents depend on. Concurrent callers wait for the one that builds.
    What a failed or killed build leaves stays for its log to be read, and is cleared by the next try.
    """
    digest = hashlib.sha256(json.dumps(list(key)).encode()).hexdigest()[:16]
    directory = cache_root() / kind / digest
    # A marker commits the build, not a rename: conda packages hold their own absolute path.
    marker = directory / ".complete"
    if marker.exists():
        return directory
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(directory.with_suffix(".lock")):
            if not marker.exists():
                shutil.rmtree(directory, ignore_errors=True)
                directory.mkdir()
                build(directory)
                marker.touch()
    except OSError as error:
        raise ArfError(
            f"cannot build in the cache: {error}; set ARF_FPGA_CACHE to a writable directory with free space"
        ) from error
    return directory
