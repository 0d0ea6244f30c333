PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup test test-slow verify demo

setup: .venv/.installed

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("arf-fpga needs Python 3.11 or later, \
	not %d.%d. Name a newer one: make PYTHON=python3.11" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[dev]'
	$(BIN)/python -m arf_sim.tools
	touch $@

test: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n 2

test-slow: setup
	$(BIN)/pytest -m slow

verify: setup
	$(BIN)/pytest -n 2 -m campaign

demo: setup
	$(BIN)/arf-fpga generate agrawal-abrupt-2 -o build/demo
	$(BIN)/arf-fpga simulate agrawal-abrupt-2
