"""Fingerprints of source code, so that no cache outlives the code that filled it."""

from hashlib import sha256
from pathlib import Path


def source_digest(*folders: Path) -> str:
    """A hash of this package's Python files, and of those under `folders`."""
    digest = sha256()
    for folder in (Path(__file__).parent, *folders):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
