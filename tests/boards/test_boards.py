import subprocess
import sys


def test_the_board_table_loads_no_amaranth():
    program = "import sys, arf_boards.boards; print('amaranth' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
