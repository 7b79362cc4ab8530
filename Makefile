PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
NEEDS_UV := $(filter .uv/%,$(UV))
PIN = $(UV) pip compile pyproject.toml --quiet --universal --python-version 3.10 --no-header --no-annotate -c requirements/limits.txt

.PHONY: demo setup test test-slow lint bench lock

demo: setup
	.venv/bin/kenyon demo

setup: .venv/installed

test: setup
	.venv/bin/pytest -q

test-slow: setup .venv-dl/installed
	.venv/bin/pytest -q -m slow --ignore tests/dl
	.venv-dl/bin/pytest -q -m slow tests/dl

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv-bench/installed
	.venv-bench/bin/kenyon bench --out out/bench

lock: | $(NEEDS_UV)
	$(PIN) --extra lava --extra dev --extra cluster --extra mesh -o requirements/venv.txt
	$(PIN) --extra lava --extra dev --extra dl -o requirements/venv-dl.txt
	$(PIN) --extra lava --extra bench -o requirements/venv-bench.txt

.%/installed: requirements/%.txt pyproject.toml | $(NEEDS_UV)
	$(UV) venv --quiet --allow-existing --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" $(@D)
	$(UV) pip sync --quiet --compile-bytecode --python $(@D) $<
	$(UV) pip install --quiet --python $(@D) --no-deps --editable .
	$(@D)/bin/python -m compileall -q encoders eval hw_configs kenyon kenyon_cli lava_models
	touch $@

# Some systems' Python has pip but no venv, and others the reverse.
.uv/bin/uv:
	$(PYTHON) -m pip install --quiet --target .uv uv || { $(PYTHON) -m venv --clear .uv && .uv/bin/pip install --quiet uv; }
