# Every target installs what it needs.
UV := $(shell command -v uv 2>/dev/null || echo $(CURDIR)/.tools/uv/bin/uv)
BIN := .venv/bin
PYTHON := .venv/installed
NODE := node_modules/.package-lock.json

.PHONY: demo test test-pages test-clients test-model test-windows bench lint soak long-soak short-soak \
	breakages translations picture check-installs check-versions docs pins browser test-programs

demo: browser
	$(BIN)/dual-bridge tui --demo

# Without bytecode, every worker and every command that a test starts compiles the source anew.
test: test-programs
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 4 --dist worksteal

test-pages: test-programs .tools/pages/installed
	$(BIN)/pytest -m outside tests/outside/test_other_pages.py

# DeepSeek Harness runs no command without a sandbox.
test-clients: test-programs .tools/clients/installed .tools/aider/installed .tools/agents/installed
	@scripts/install-programs bubblewrap
	$(BIN)/pytest -m outside tests/outside/clients

test-model: test-programs .tools/model/installed
	$(BIN)/pytest -m outside tests/outside/test_model.py

test-windows: test-programs .tools/windows/installed
	rm -rf build
	$(UV) pip install -q --reinstall --no-deps --target .tools/windows/python/Lib/site-packages .
	$(BIN)/pytest -m outside tests/outside/test_windows.py

bench: test-programs .tools/bench/installed .tools/release-0583507/installed
	$(BIN)/python -m tests.bench $(PARTS)

lint: $(PYTHON) $(NODE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --platform linux
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports
	npm run --silent lint
	npm run --silent typecheck

soak: test-programs
	$(BIN)/python -m tests.soak --turns 2000 --seed 2

long-soak: test-programs
	$(BIN)/python -m tests.soak --turns 8000 --seed 3 --steady

short-soak: test-programs
	$(BIN)/python -m tests.soak --turns 60 --gap 2 --seed 1

breakages: test-programs
	$(BIN)/python -m tests.soak.breakages

translations: $(PYTHON)
	$(BIN)/python scripts/translations.py

picture: browser
	$(BIN)/python -m tests.docs.picture

check-installs: browser
	scripts/check-installs $(UV)

check-versions: browser
	@scripts/install-programs compiler
	scripts/check-versions $(UV)

docs: $(PYTHON)
	$(BIN)/python -m tests.docs.reference

pins: | $(UV)
	$(UV) pip compile -q pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements/dev.txt

browser: $(PYTHON)
	@scripts/install-programs browser

test-programs: browser $(NODE)
	@scripts/install-programs xvfb

$(PYTHON): pyproject.toml requirements/dev.txt | $(UV)
	$(UV) venv -q --allow-existing --python ">=3.11" .venv
	$(UV) pip install -q --python .venv --compile-bytecode -r requirements/dev.txt -e .
	@touch $@

# Programs that we did not write each get an environment of their own.
.tools/%/installed: requirements/%.txt | $(PYTHON)
	$(UV) venv -q --allow-existing --python .venv $(@D)
	$(UV) pip sync -q --python $(@D) $<
	@touch $@

# The benchmarks' baseline: a commit of this repository, with its own pins.
.tools/release-%/installed: | $(PYTHON)
	mkdir -p $(@D) && git archive -o $(@D)/source.tar $* && tar -xf $(@D)/source.tar -C $(@D)
	$(UV) venv -q --allow-existing --python .venv $(@D)/.venv
	$(UV) pip install -q --python $(@D)/.venv --compile-bytecode \
		-r $(@D)/requirements/dev.txt ./$(@D)
	@touch $@

# By pip, whose settings can point it at a CPU build of PyTorch.
.tools/model/installed: requirements/model.txt | $(PYTHON)
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/python -m pip install -q -r $<
	@touch $@

.tools/windows/installed: requirements/dev.txt scripts/install-windows-python | $(PYTHON)
	@scripts/install-programs wine
	scripts/install-windows-python $(UV) $(@D)
	@touch $@

# Not `npm ci`, which refuses a lock file that lacks another platform's build.
.tools/agents/installed: requirements/agents/package-lock.json
	@scripts/install-programs node
	mkdir -p $(@D) && cp $(<D)/package*.json $(@D) && cd $(@D) && npm install --silent --no-audit
	@touch $@

$(NODE): package-lock.json
	@scripts/install-programs node
	npm ci --silent

$(CURDIR)/.tools/uv/bin/uv:
	python3 -m venv .tools/uv && .tools/uv/bin/pip install -q uv || \
		{ echo "Install uv (https://docs.astral.sh/uv/), then run this again."; exit 1; }
