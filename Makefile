PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 2

.PHONY: report test test-all test-oldest test-oldest-spark check bench simulate docs site

report: .venv/.base ## Run the demo into reports/
	$(BIN)/confusion demo reports

test: .venv/.test ## The tests that need only Python
	$(PYTEST) -m "not tools and not spark"

test-all: .venv/.dev ## Every test, with Chromium, validators, LaTeX, MLflow, PyTorch, PySpark, PostgreSQL and moto
	sh scripts/system-packages.sh chromium java latex postgres
	sh scripts/validators.sh
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(PYTEST)

ENGINE_TESTS := tests/frames/test_engines.py tests/frames/test_lists.py

test-oldest: .venv/.test ## The engines' tests, on the lowest versions that docs/engines.md states
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target .venv/oldest \
		duckdb==1.4.1 pandas==2.2.2 pytz tzdata pyarrow==17.0.0
	PYTHONPATH=.venv/oldest $(PYTEST) -m "not spark" $(ENGINE_TESTS)

test-oldest-spark: .venv/.dev
	sh scripts/system-packages.sh java
	$(BIN)/python -m pip install --quiet --upgrade --target .venv/oldest-spark pyspark==4.0.0
	PYTHONPATH=$(CURDIR)/.venv/oldest-spark $(BIN)/pytest -m spark $(ENGINE_TESTS)

check: .venv/.dev ## Lint, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict confusion
	$(BIN)/lint-imports

bench: .venv/.dev ## Speed and memory, beside the peers
	$(BIN)/python -m pip install --quiet supervision
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.cliffs
	$(BIN)/python -m benchmarks.production
	$(BIN)/python -m benchmarks.objects

simulate: .venv/.base ## Coverage of intervals, and false alarms
	$(BIN)/python -m benchmarks.coverage
	$(BIN)/python -m benchmarks.rare_classes
	$(BIN)/python -m benchmarks.designs
	$(BIN)/python -m benchmarks.probabilities
	$(BIN)/python -m benchmarks.multilabel
	$(BIN)/python -m benchmarks.false_alarms
	$(BIN)/python -m benchmarks.nights
	$(BIN)/python -m benchmarks.year
	$(BIN)/python -m benchmarks.searches
	$(BIN)/python -m benchmarks.audits
	$(BIN)/python -m benchmarks.sampled
	$(BIN)/python -m benchmarks.validation
	$(BIN)/python -m benchmarks.objects coverage

docs: report .venv/.dev ## The generated pages and pictures (needs pdftoppm), and then the site
	$(BIN)/python scripts/reference_pages.py
	sh scripts/pictures.sh
	$(MAKE) site

site: .venv/.dev ## The manual as HTML, in site/. It fetches nothing, and a broken link fails it
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	-sh scripts/system-packages.sh pango
	touch $@

.venv/.test .venv/.dev: .venv/.%: .venv/.base
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
