"""A trained forest's state, as a memory file and as C."""

import numpy as np
from numpy.typing import NDArray

from arf_fpga.integration import c_text
from arf_hdl.control_registers import Register, identity_registers
from arf_hdl.spec import Spec

_WORDS_A_LINE = 8
_HEADER = """\
/* A trained forest for ${arf}_axi, and the function that loads it. Include this in one source file. */
#ifndef ${ARF}_STATE_H
#define ${ARF}_STATE_H

#include "${arf}_axi.h"

#if ${ARF}_ID_SPEC_LOW != $low || ${ARF}_ID_SPEC_HIGH != $high
#error "${arf}_state.h is left over from another specification; run arf-fpga generate with --load again"
#endif

static const uint32_t ${arf}_state_image[${ARF}_STATE_WORDS] = {
$words
};

/* Replaces the core's forest with this one. Samples wait meanwhile. */
static inline ${arf}_status ${arf}_load_state(const ${arf}_bus *bus)
{
    return ${arf}_write_state(bus, ${arf}_state_image, ${ARF}_STATE_WORDS);
}

#endif
"""


def state_hex(image: NDArray[np.uint32]) -> str:
    """A word to a line, as `$readmemh` reads it."""
    return image.astype(">u4").tobytes().hex("\n", 4)


def state_header(spec: Spec, name: str, image: NDArray[np.uint32]) -> str:
    identity, words = identity_registers(spec), [f"{word:#x}" for word in image.tolist()]
    lines = (", ".join(words[at : at + _WORDS_A_LINE]) for at in range(0, len(words), _WORDS_A_LINE))
    return c_text.fill(
        _HEADER,
        name,
        low=f"{identity[Register.SPEC_LOW]:#x}u",
        high=f"{identity[Register.SPEC_HIGH]:#x}u",
        words=c_text.items(lines),
    )
