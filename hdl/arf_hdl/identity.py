"""How a core says which specification it was made for."""

from hashlib import sha256
from typing import Any

from arf_hdl.spec import Spec


def specification_hash(spec: Spec) -> bytes:
    """Eight bytes, of all that reaches a code, a result or the state. Names of spare codes do not."""
    host_only = {name for name, _ in spec.learner if name.startswith("reuse_")}
    left_out: dict[str, Any] = {
        "features": dict(enumerate(map(_unhashed, spec.features))),
        "label": _unhashed(spec.label),
        "learner": host_only if spec.learner.reuse else host_only | {"reuse"},
    }
    meaning = spec.model_dump_json(include={"features", "label", "learner"}, exclude=left_out)
    return sha256(meaning.encode()).digest()[:8]


def _unhashed(column: object) -> set[str]:
    return {"adopted"} if getattr(column, "spare", 0) else {"adopted", "spare"}
