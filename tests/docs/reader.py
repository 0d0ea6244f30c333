"""Follows a page as a reader would, block by block, in the current folder."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from arf_hdl.spec import Spec
from checkout import CHECKOUT
from command_line import invoke
from host.integration.cores import STRICT, gcc

SOURCES = ("hdl", "sim", "boards", "host")
_LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class Reader:
    """Each language of block has a method. `equipment` stands in for hardware, and `skips` picks commands."""

    def __init__(self, equipment, skips):
        self._equipment, self._skips = equipment, skips
        self._names = {}  # of the page's Python
        self._printed = None  # by the last shell block, unless some of it was skipped
        self._patched = False

    def follow(self, block):
        if block.file:
            Path(block.file).write_text(block.text, encoding="utf-8")
        getattr(self, f"_{block.language}")(block)

    def run(self, command):
        """What the command prints."""
        if command.startswith("arf-fpga virtual-board"):
            return self._equipment.serve(command)
        command = self._equipment.prepare(command)
        program, *arguments = shlex.split(command)
        if program == "cd":
            os.chdir(*arguments)
            return ""
        # In this process where possible, which saves a second a command and lets the stand-ins work.
        if program == "arf-fpga" and not self._patched and not re.search("[|&<>$]", command):
            result = invoke(arguments)
            status = result.exit_code
        else:
            bash, environment = (
                ["bash", "-o", "pipefail", "-c", command],
                self._equipment.environment(program),
            )
            result = subprocess.run(bash, env=environment, capture_output=True, text=True)
            status = result.returncode
        assert status == 0, f"{command}\n{result.stdout}{result.stderr}"
        return result.stdout

    def _sh(self, block):
        printed = [None if self._skips(command) else self.run(command) for command in block.commands]
        self._printed = None if None in printed else "".join(printed)

    def _output(self, block):
        """What the shell block before it prints. `...` stands for anything."""
        if self._printed is not None:
            assert doctest.OutputChecker().check_output(block.text, self._printed, _LENIENT), self._printed

    def _python(self, block):
        exec(block.text, self._names)

    def _pycon(self, block):
        session = doctest.DocTestParser().get_doctest(block.text, self._names, "page", None, block.line)
        failed, attempted = doctest.DocTestRunner(verbose=False).run(session, clear_globs=False)
        assert attempted and not failed
        self._names = session.globs

    def _toml(self, block):
        Spec.from_toml(block.text)

    def _c(self, block):
        assert gcc(Path.cwd(), block.text, "-std=c99", *STRICT, "-c") == (0, "")

    def _diff(self, block):
        """Patches a copy of the checkout, from which the later commands then run."""
        if not self._patched:
            for folder in (*SOURCES, "tests", "docs"):
                shutil.copytree(CHECKOUT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
            shutil.copy(CHECKOUT / "pyproject.toml", ".")
            self._equipment.import_from([Path(folder).absolute() for folder in SOURCES])
            self._patched = True
        subprocess.run(["git", "apply"], input=block.text, text=True, check=True)

    def _text(self, block):
        """A diagram."""
