PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
# The tests that reach a kernel directly, for the portable and bounds-checked runs.
KERNEL_TESTS := tests/kernels
# The tests that touch other libraries, and a few main calls, for the runs on other releases.
LIBRARY_TESTS := tests/cli tests/compat tests/dask tests/test_cases.py

.PHONY: demo wheel test test-portable test-bounds test-arm test-newest test-floors test-wheel test-slow lint compare cores performance bench bench-check microbench papers recipes train

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

demo: .venv/demo.installed
	$(BIN)/python examples/demo.py $(ARGS)

wheel: .venv/wheel.installed
	$(BIN)/python .ci/build_wheel.py dist

test: .venv/dev.installed
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

test-portable: .venv/dev.installed
	NUMBA_CPU_NAME=generic $(BIN)/python -m pytest -p no:cacheprovider $(KERNEL_TESTS)

test-bounds: .venv/dev.installed
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -p no:cacheprovider $(KERNEL_TESTS) tests/changing

test-newest test-floors: .venv/dev.installed
	$(BIN)/python .ci/other_releases.py $(@:test-%=%) -m "not slow and not once" $(LIBRARY_TESTS) $(ARGS)

test-wheel: .venv/dev.installed
	.ci/check-wheel

# Under emulation, which is slow, so only the kernels that have forms of their own for ARM.
test-arm:
	PYTHON=$(PYTHON) tests/arm.sh $(addprefix tests/kernels/,runtime/test_vector.py label/test_nearest.py summaries/test_buckets.py summaries/test_levels_present.py)

test-slow: .venv/dev.installed
	$(BIN)/python -m pytest -m slow

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

compare: .venv/dev.installed
	$(BIN)/python -m benchmarks.compare $(DATA) $(ARGS)

cores: .venv/dev.installed
	$(BIN)/python -m benchmarks.cores $(DATA) $(ARGS)

performance: .venv/dev.installed
	$(BIN)/python -m benchmarks.performance $(DATA) $(ARGS)

bench: .venv/dev.installed
	$(BIN)/python -m benchmarks.dashboard $(DATA) $(ARGS)

bench-check: .venv/dev.installed
	$(BIN)/python -m benchmarks.check $(DATA) $(ARGS)

microbench: .venv/dev.installed
	$(BIN)/python -m pytest --benchmark-enable tests/benchmarks/test_timings.py $(ARGS)

papers: .venv/dev.installed
	$(BIN)/python -m benchmarks.papers $(DATA)

recipes: .venv/dev.installed
	$(BIN)/python docs/draw_recipes.py

# The settings make glibc keep the memory that each step frees, which is far quicker than asking for it again.
train: .venv/train.installed .venv/dev.installed
	MALLOC_TRIM_THRESHOLD_=2000000000 MALLOC_MMAP_THRESHOLD_=2000000000 $(BIN)/python -m training $(DATA) $(ARGS)
	$(BIN)/python -m benchmarks.compare $(DATA) --only "^Foreground"
