PYTHON ?= python3
OLDEST_PYTHON ?= python3.10
BIN := .venv/bin

.PHONY: demo test test-services test-lowest test-installs lint bench quality build

demo: build
	$(BIN)/python examples/demo.py

test: build .venv/.test
	cargo test -p optbin-core
	$(BIN)/pytest -m "not services"

# Needs PostgreSQL, MariaDB, MySQL, Chromium and Java 17, which .ci/run installs. The tests start
# their own servers on loopback.
test-services: build .venv/.services
	$(BIN)/pytest -m services

# The tests at the lowest versions that pyproject.toml allows. Those of Spark need Java 17.
test-lowest:
	$(PYTHON) scripts/check_installs.py lowest lowest-spark --python $(OLDEST_PYTHON)

# The README's example from the wheel, the sdist and a git URL, each in a new environment.
test-installs:
	$(PYTHON) scripts/check_installs.py wheel sdist git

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
	$(BIN)/python benches/deployment.py
	$(BIN)/python benches/pairs.py peer search
	$(BIN)/python benches/validation.py speed
	$(BIN)/python benches/editor.py
	$(BIN)/python benches/engines.py numbers comparing levels growth

quality: build .venv/.bench
	$(BIN)/python benches/quality.py
	$(BIN)/python benches/defaults.py
	$(BIN)/python benches/joint.py
	$(BIN)/python benches/validation.py planted sound coverage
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
