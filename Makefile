# Every target installs what it needs under .cache/, without root.

PYTHON ?= python3
# uv saves a minute, but does not know a mirror that is set for pip.
INSTALLER ?= pip
# Tests also wait, so two cores keep three of them busy.
WORKERS ?= 3
CACHE := $(CURDIR)/.cache
VENV := $(CACHE)/venv
LINK := .cache/collections/ansible_collections/metalpool/k8s
CORE := .cache/collections/ansible_collections/kubernetes/core/MANIFEST.json
AWX := .cache/collections/ansible_collections/awx/awx/MANIFEST.json
GENERAL := .cache/collections/ansible_collections/community/general/MANIFEST.json
SCENARIOS := $(patsubst extensions/molecule/%/lab.yml,molecule-%,$(wildcard extensions/molecule/*/lab.yml))

export PATH := $(VENV)/bin:$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CACHE)/collections
export ANSIBLE_HOME := $(CACHE)/ansible
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# The tests start Python thousands of times, and would compile its libraries each time.
unexport PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX := $(CACHE)/bytecode
export HYPOTHESIS_STORAGE_DIRECTORY := $(CACHE)/hypothesis
# The tests are bound by CPU, which these save in the control plane, Helm and Ansible. The benchmark goes without them.
integration molecule: export GOGC := 300
integration molecule: export GOMAXPROCS := 1
integration molecule: export ETCD_UNSAFE_NO_FSYNC := true
integration molecule lint sanity: export PYTHONPATH := $(CURDIR)/tests/lab/startup

.PHONY: help demo lab docs bench expected test unit sweeps integration molecule $(SCENARIOS) lint sanity lock peers tools

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 14

demo: tools ## Run the collection against a simulated fleet on a real control plane
	@python -m tests.lab.demo

lab: tools ## Open a shell in the demo's lab; leaving it stops the lab
	@python -m tests.lab tests/lab/demo.yml -- sh tests/lab/shell.sh

test: unit sweeps integration molecule ## Run every test

unit: tools ## Run the unit tests, in seconds
	python -m pytest -q -n $(WORKERS) --dist worksteal -m "not sweep" tests/unit

sweeps: tools ## Run the unit tests that try thousands of random fleets and damaged replies
	python -m pytest -q -n $(WORKERS) --dist worksteal -m sweep tests/unit

integration: peers ## Run the tests against the lab
	python -m pytest -q -n $(WORKERS) --dist worksteal tests/integration

expected: tools $(AWX) ## Write the expected outputs anew, for review with git diff
	UPDATE_EXPECTED=1 python -m pytest -q tests/integration/output/test_expected.py tests/integration/awx/test_jobs.py

molecule: tools ## Run the molecule scenarios; molecule-NAME runs one
	@$(MAKE) --no-print-directory --jobs 2 --output-sync $(SCENARIOS)

$(SCENARIOS): molecule-%: tools
	python -m tests.lab extensions/molecule/$*/lab.yml -- molecule test --scenario-name $* </dev/null

bench: tools $(GENERAL) ## Measure the collection beside its peers; ONLY=labels runs one part
	@python -m tests.bench $(ONLY)

docs: tools ## Write the roles' argument specs and docs/reference/ from the declarations in plugins/
	python -m tests.docs.reference

lint: tools $(AWX) ## Check the Python, the YAML and the plugins' docs
	ruff check .
	ruff format --check .
	mypy
	ansible-lint </dev/null
	antsibull-docs lint-collection-docs --plugin-docs --skip-rstcheck --validate-collection-refs self .

sanity: tools ## Check the tarball with galaxy-importer, and run the ansible-test sanity tests that need no download
	python -m pytest -q tests/sanity
	sh tests/sanity/run.sh

lock: tools ## Pin tests/requirements.in again
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		tests/requirements.in --output-file tests/requirements.txt

peers: tools $(AWX) $(GENERAL)

tools: .cache/venv/installed $(CORE) | $(LINK)

.cache/venv/installed: tests/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: name one with PYTHON=" if sys.version_info < (3, 11) else 0)'
	@echo "Installing the pinned Python tools into .cache/venv, once"
	@test -x "$(VENV)/bin/pip" || $(PYTHON) -m venv "$(VENV)"
ifeq ($(INSTALLER),uv)
	@"$(VENV)/bin/python" -m pip install --quiet --no-compile --constraint $< uv
	@"$(VENV)/bin/uv" pip install --quiet --no-deps --no-cache --python "$(VENV)/bin/python" --requirement $<
else
	@"$(VENV)/bin/python" -m pip install --quiet --no-deps --no-compile --requirement $<
endif
	@touch $@

.cache/collections/ansible_collections/%/MANIFEST.json: tests/lab/borrowed.py | .cache/venv/installed
	@echo "Installing the pinned $(subst /,.,$*) into .cache/collections, once"
	@"$(VENV)/bin/python" -m tests.lab.borrowed $*

# Ansible finds a collection only under ansible_collections/<namespace>/<name>.
$(LINK):
	@mkdir -p $(@D)
	@ln -sfn ../../../.. $@
