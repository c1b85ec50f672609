PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-services lint bench quality build

demo: build
	$(BIN)/python examples/demo.py

test: build .venv/.test
	cargo test -p optbin-core
	$(BIN)/pytest -m "not services"

# Needs PostgreSQL, MariaDB, Chromium and Java 17. The tests start their own servers on loopback.
test-services: build .venv/.services
	$(BIN)/pytest -m services

lint: build .venv/.services .venv/.lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest optbin._core

bench: build .venv/.bench
	$(BIN)/python benches/speed.py
	$(BIN)/python benches/scorecard.py speed interfaces
	$(BIN)/python benches/card_cost.py
	$(BIN)/python benches/engines.py numbers levels growth

quality: build .venv/.bench
	$(BIN)/python benches/quality.py
	$(BIN)/python benches/defaults.py
	$(BIN)/python benches/joint.py
	$(BIN)/python benches/scorecard.py agreement
	$(BIN)/python benches/engines.py quality

build: .venv/.demo
	VIRTUAL_ENV=$(CURDIR)/.venv $(BIN)/maturin develop --release --locked

.venv/.ready:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	touch $@

# One stamp per dependency group of pyproject.toml.
.venv/.%: pyproject.toml .venv/.ready
	$(BIN)/pip install --quiet --group $*
	touch $@
