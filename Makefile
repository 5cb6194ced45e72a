PYTHON ?= python3
BIN := .venv/bin
# Extra arguments for behave, as in: make report ARGS="-D episodes=500"
ARGS ?=
OUT ?= reports
FEATURES ?= features/
PAPER := features/near_other_vehicles.feature features/ordinary_driving.feature
LOWEST ?= build/lowest

.PHONY: install report study test test-lowest agents release-agent benchmarks

install: .venv/installed

# The report is built also when scenarios fail; make then ends with the status of the acceptance.
# If behave stops at its own arguments it writes nothing, and the results of the run before are withdrawn.
report: install
	@status=0; started=$$(mktemp); \
	$(BIN)/behave $(FEATURES) -D "out=$(OUT)" $(ARGS) || { \
		status=1; [ "$(OUT)/summary.json" -nt "$$started" ] || $(BIN)/roadworthy withdraw "$(OUT)"; }; \
	rm -f "$$started"; \
	$(BIN)/roadworthy report "$(OUT)" || status=1; \
	$(BIN)/roadworthy accept "$(OUT)" || status=1; \
	exit $$status

# The paper's case study: the ten agents beside the baselines, on the paper's road alone.
study:
	@$(MAKE) --no-print-directory report OUT=reports/study FEATURES="$(PAPER)" ARGS="-D agents=models/study,always-idle,always-brake,random,idm -D episodes=1000 $(ARGS)"

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n auto --maxprocesses 4 -q

# The tests on the lowest versions that pyproject.toml allows, with a cache of their own. ARGS go to pytest.
test-lowest:
	$(PYTHON) -m venv --clear "$(LOWEST)/venv"
	$(PYTHON) tests/lowest.py > "$(LOWEST)/requirements.txt"
	"$(LOWEST)/venv/bin/pip" install --quiet -r "$(LOWEST)/requirements.txt" -e . hatchling hypothesis onnx onnxruntime onnxscript playwright pypdf pytest rtamt sb3-contrib
	ROADWORTHY_CACHE="$$(cd "$(LOWEST)" && pwd)/cache" "$(LOWEST)/venv/bin/pytest" -q $(ARGS)

agents: install
	$(BIN)/roadworthy train models/study.yaml --overwrite

release-agent: install
	$(BIN)/roadworthy improve features --out models/release.zip --whole-budget --overwrite

benchmarks: .venv/installed-dev
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.roads
	$(BIN)/python -m benchmarks.speed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements.txt
	@touch $@

.venv/installed-dev: requirements-dev.txt requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements-dev.txt
	@touch $@ .venv/installed
