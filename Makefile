PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lock

demo: .venv/.kernels
	$(BIN)/airthrift demo

test: .venv/.kernels
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadscope

lock: $(BIN)/uv
	head -n 1 requirements.lock > .venv/lock
	$(BIN)/uv pip compile -q pyproject.toml --universal --all-extras --group dev \
		--python-version 3.11 --no-annotate --no-header --constraints requirements.lock >> .venv/lock
	mv .venv/lock requirements.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q uv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	touch $@

# Numba keeps a cached kernel even when a kernel that it calls, in another file, has changed.
.venv/.kernels: .venv/.installed $(shell find src -name '*.py')
	find src -name '*.nb[ic]' -delete
	touch $@
