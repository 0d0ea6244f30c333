"""The C of docs/integration.md."""

import re

from arf_fpga.integration.c_samples import samples_header
from arf_hdl.spec import Spec
from checkout import DOCS
from host.integration.cores import STRICT, gcc


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_examples_compile(pump, tmp_path):
    spec = Spec.from_toml(blocks("specification.md", "toml")[0])
    (tmp_path / "pump_core.h").write_text(samples_header(spec, "pump"))
    sampling, loading = blocks("integration.md", "c")
    assert gcc(tmp_path, sampling + loading, "-std=c99", *STRICT, f"-I{pump}", "-c") == (0, "")
