"""Fingerprints of source code, so that no cache outlives the code that filled it."""

from hashlib import sha256
from pathlib import Path

_PACKAGE = Path(__file__).parent
GATEWARE = _PACKAGE / "gateware"


def source_digest(*folders: Path) -> str:
    """A hash of the Python files under `folders`, and of this package's outside its gateware."""
    shared = [path for path in sorted(_PACKAGE.rglob("*.py")) if not path.is_relative_to(GATEWARE)]
    digest = sha256()
    for path in (*shared, *(path for folder in folders for path in sorted(folder.rglob("*.py")))):
        digest.update(path.read_bytes())
    return digest.hexdigest()
