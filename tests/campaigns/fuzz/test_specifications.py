"""Any text is a specification that works, or else gets a short error."""

import re

from hypothesis import given
from hypothesis import strategies as st

from arf_boards.boards import BOARDS
from arf_boards.estimate import estimate
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec
from campaigns.fuzz.effort import EFFORTS, ODD_NUMBERS, assert_short, edited, examples
from sim.core.scenario import small_spec

LINES = [line for line in small_spec().to_toml().splitlines() if line and not line.startswith("#")]
VALUES = [
    *map(str, ODD_NUMBERS),
    *("nan", "inf", "true", "false", '""', '"\\u0000"', '"numeric"', '"a\\nb\\nc"', "1979-05-27", "9" * 5000),
    *("[]", "[1]", '["a"]', '["a", "a"]', "{}", "{a = 1}", "[" * 2000 + "]" * 2000, f'"{"x" * 5000}"'),
]


@st.composite
def with_other_values(draw):
    lines = list(LINES)
    for number in draw(st.lists(st.sampled_from(range(len(lines))), min_size=1, max_size=2)):
        value = draw(st.sampled_from([*VALUES, None]))
        lines[number] = re.sub("= .*", lambda _, value=value: f"= {value}", lines[number]) if value else ""
    return "\n".join(lines).encode()


@EFFORTS
def test_an_edited_file(effort, tmp_path):
    path, opened = tmp_path / "forest.toml", []

    @examples(150 * effort)
    @given(with_other_values() | edited("\n".join(LINES).encode()))
    def check(content):
        path.write_bytes(content)
        try:
            spec = Spec.load(path)
            assert estimate(spec, BOARDS["alveo-u55c"]).cycles_per_sample > 1
        except ArfError as error:
            assert_short(error)
        else:
            opened.append(spec)
            assert Spec.from_toml(spec.to_toml()) == spec

    check()
    assert opened
