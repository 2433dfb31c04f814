PYTHON ?= python3
BIN := .venv/bin
# Two workers with one thread each, and a server each. tests/conftest.py orders the files.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: demo test test-all test-calendar quick lint install jars lock lock-jars vendor picture

demo: install
	$(BIN)/swaygraph demo

test: install
	$(PYTEST) -m "not long"

test-all: install
	$(PYTEST)

# The tests that share a server, on a calendar version of Neo4j, with each Cypher as its default.
test-calendar: install
	for cypher in 5 25; do \
		$(PYTEST) --calendar $$cypher -m "not long" tests || exit; \
	done

quick: install
	$(PYTEST) -m "not (server or browser or slow or long)"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

# The tests would download these themselves, with every worker waiting.
jars: install
	$(BIN)/python -m tests.servers

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

# uv leaves compiling to the first import, which every command repeats where it may not save the result.
.venv/installed: pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.lock -e .
	touch $@

lock: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev --extra py2neo --extra ray --extra serve --extra sql --extra text \
		pyproject.toml -o requirements.lock

# Only for moving to another Neo4j or GDS version. It needs Maven; nothing else does.
lock-jars:
	$(PYTHON) scripts/lock_jars.py > platform/swaygraph/server/jars.lock
	$(PYTHON) scripts/lock_jars.py calendar > tests/calendar-jars.lock

# Only for updating the report's copy of D3, or using more of it. It needs npm; nothing else does.
vendor:
	$(PYTHON) scripts/vendor_d3.py

# The README's picture of the demo's report. It needs Chromium.
picture: demo
	$(BIN)/python -m scripts.picture .swaygraph-demo/report.html docs/report.png
