"""A stream in pieces, whose one feature is the number of the row."""

import numpy as np

from arf_fpga.coding.encoding import Rows


def pieces(labels, size):
    codes, labels = np.arange(len(labels), dtype=np.uint32)[:, None], np.array(labels, np.int16)
    return [Rows(codes[at : at + size], labels[at : at + size]) for at in range(0, len(labels), size)]
