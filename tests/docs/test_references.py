"""What the pages name exists, and what exists is in the reference."""

import pkgutil
import re
from functools import cache
from urllib.parse import urlsplit

import click
import numpy as np
import pytest

from arf_boards.boards import BOARDS
from arf_fpga import infer_spec
from arf_fpga.cli import main
from arf_hdl.control_registers import WRITABLE, Register
from arf_hdl.geometry import Geometry
from arf_hdl.wire import Wire
from checkout import CHECKOUT, DOCS
from command_line import as_json
from docs.pages import PAGES, anchors, code_spans, commands, links, title
from docs.reader import SOURCES

README, COMMANDS, PORTS = PAGES[0], DOCS / "reference" / "commands.md", DOCS / "reference" / "ports.md"
FOLDERS = (*SOURCES, "tests", "docs", "examples")
OPTION = r"(?<![\w-])--?[a-z][a-z-]*"

each_page = pytest.mark.parametrize("page", PAGES, ids=title)


@cache
def files():
    return [path for folder in FOLDERS for path in (CHECKOUT / folder).rglob("*") if path.is_file()]


def all_commands(group=main):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        for path, leaf in all_commands(command) if isinstance(command, click.Group) else [((), command)]:
            yield (name, *path), leaf


def options(command):
    flags = (option.opts + option.secondary_opts for option in command.params)
    return {flag for names in flags for flag in names if flag.startswith("-")}


def section(page, heading):
    return re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", page.read_text(encoding="utf-8"), re.M | re.S)[1]


def table(text):
    """The cells of each row, as lists of their words."""
    rows = [line.strip("|").split("|") for line in text.splitlines() if line.startswith("| ")]
    return [[re.findall(r"\w+", cell) for cell in row] for row in rows]


@each_page
def test_links_resolve(page):
    for link in map(urlsplit, links(page)):
        if not link.scheme:
            target = (page.parent / link.path).resolve() if link.path else page
            assert target.exists(), link.path
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


def test_the_readme_lists_every_page():
    assert {CHECKOUT / urlsplit(link).path for link in links(README)} >= set(PAGES[1:])


@each_page
def test_paths_exist(page):
    """A path from the root must be there. A shorter one, of a Python file or a folder, must end some path."""
    written = {"my_board.py", "FILE.py", "arf_vitis/"}  # by the reader, or by a command
    for word in {word for span in code_spans(page) for word in span.split()} - written:
        if word.startswith(tuple(f"{folder}/" for folder in FOLDERS)) and any(CHECKOUT.glob(word)):
            continue
        if re.fullmatch(r"[\w/]+(\.py|/)", word) or (word.split("/")[0] in FOLDERS and "/" in word):
            assert any(f"/{word}" in path.as_posix() for path in files()), word


@each_page
def test_dotted_names_exist(page):
    for span in code_spans(page):
        for name in re.findall(r"\barf_(?:fpga|hdl|sim|boards)(?:\.\w+)+", span):
            pkgutil.resolve_name(name)
        for name in re.findall(r"^(?:Forest|Spec)\.\w+", span):
            pkgutil.resolve_name(f"arf_fpga.{name}")


def test_the_source_names_only_pages_that_exist():
    for path in files():
        if path.suffix == ".py":
            for name in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text(encoding="utf-8")):
                assert (CHECKOUT / name).exists(), f"{path} names {name}"


@each_page
def test_options_exist(page):
    known = {option for _, command in all_commands() for option in options(command)}
    for text in (*code_spans(page), *commands(page)):
        if re.match(r"arf-fpga |--[a-z]", text):
            assert set(re.findall(OPTION, text.partition(" -- ")[0])) <= known, text


def test_the_reference_has_every_command_and_option():
    shared = set(re.findall(OPTION, section(COMMANDS, "Shared options")))
    for (name, *_), command in all_commands():
        assert name in code_spans(COMMANDS)
        if own := options(command) - shared:
            assert own <= set(re.findall(OPTION, section(COMMANDS, name))), name


def test_the_reference_has_the_registers_as_they_are():
    listed = {
        name: (int(address, 16), "write" in access)
        for addresses, names, access, _ in table(section(PORTS, "Registers"))[1:]
        for address, name in zip(addresses, names, strict=True)
    }
    assert listed == {register.name: (register, register in WRITABLE) for register in Register}


def test_the_reference_has_the_fields_of_each_stream_in_order():
    wire = Wire(Geometry(infer_spec([[5], [7]], [0, 1])))
    streams = {"Samples": wire.sample, "Results": wire.result, "The state port": wire.state_request}
    for heading, fields in streams.items():
        assert [name for row in table(section(PORTS, heading))[1:] for name in row[0]] == list(fields)


def test_the_reference_has_the_presets_as_they_are():
    header, *rows = table(section(DOCS / "settings.md", "Presets"))
    presets = as_json("settings")["presets"]
    assert rows == [
        [[preset["name"]], *([str(preset["settings"][key]).lower()] for (key,) in header[1:])]
        for preset in presets
    ]


def test_the_guides_have_every_board():
    assert BOARDS.keys() <= {*code_spans(DOCS / "guides/boards.md"), *code_spans(DOCS / "guides/alveo.md")}


def test_default_forests_fit_the_first_board_that_the_readme_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    board = re.search(r"--board (\S+)", README.read_text(encoding="utf-8"))[1]
    values = np.random.default_rng(0).random((200, 10))
    np.savetxt("data.csv", np.column_stack([values, np.arange(200) % 3]), "%g", ",")
    as_json("init data.csv -o forest.toml")
    for forest in ("data.csv", "--spec forest.toml", "agrawal-abrupt-2"):
        assert as_json(f"estimate {forest} --board {board}")["fits"]
