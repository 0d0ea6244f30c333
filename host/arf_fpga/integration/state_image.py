"""A trained forest's state, as a memory file and as C."""

from binascii import hexlify

import numpy as np
from numpy.typing import NDArray

from arf_fpga.integration import c_text
from arf_hdl.control_registers import Register, identity_registers
from arf_hdl.spec import Spec

_WORDS_A_LINE, _WORDS_A_BLOCK = 8, 2**16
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
    identity = identity_registers(spec)
    blocks = np.split(image, range(_WORDS_A_BLOCK, len(image), _WORDS_A_BLOCK))
    return c_text.fill(
        _HEADER,
        name,
        low=f"{identity[Register.SPEC_LOW]:#x}u",
        high=f"{identity[Register.SPEC_HIGH]:#x}u",
        words="".join(map(_initialiser, blocks)).rstrip(),
    )


def _initialiser(words: NDArray[np.uint32]) -> str:
    """Lines such as `0x1f, 0x0,`. A state has millions of words, too many to format one by one."""
    text = np.tile(np.frombuffer(b"0x00000000, ", np.uint8), (len(words), 1))
    text[:, 2:10] = np.frombuffer(hexlify(words.astype(">u4").data), np.uint8).reshape(-1, 8)
    text[_WORDS_A_LINE - 1 :: _WORDS_A_LINE, -1] = ord("\n")
    shown = np.ones(text.shape, bool)
    for digit in range(1, 8):  # no leading zeros
        shown[:, 9 - digit] = words >= 16**digit
    return text[shown].tobytes().decode()
