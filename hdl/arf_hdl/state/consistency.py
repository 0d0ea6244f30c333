"""What a state must keep to besides its fields' ranges, or the model would reach outside its arrays."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arf_hdl.geometry import Geometry

Fields = Mapping[str, NDArray[np.int64]]


def inconsistency(g: Geometry, region: str, fields: Fields) -> str | None:
    if region.startswith("level") and ((fields["branch"] == 0) & (fields["value"] >= g.leaves)).any():
        return "names a leaf that does not exist"
    if region == "splits":
        nodes, level = np.array(g.level_nodes), fields["level"]
        if ((fields["index"] >= nodes[level]) | (2 * fields["pair"] >= nodes[level + 1])).any():
            return "names a node that does not exist"
    if region == "statistics" and (fields["counters"] > fields["counters"][:, -1:]).any():
        return "has a counter above its total"
    return None


def weights_add_up(slots: Fields, statistics: Fields) -> bool:
    totals = statistics["counters"][:, -1].reshape(slots["present"].shape)
    return bool(((totals * slots["present"]).sum(axis=1, keepdims=True) == slots["weight"]).all())
