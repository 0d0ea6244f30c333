"""How a core says which specification it was made for."""

from hashlib import sha256

from .spec import Spec


def specification_hash(spec: Spec) -> bytes:
    """Eight bytes. The `[hardware]` table and the ignored columns reach no code, result or state."""
    meaning = spec.model_dump_json(include={"features", "label", "learner"})
    return sha256(meaning.encode()).digest()[:8]
