# Every target installs what it needs under .cache/, without root.

PYTHON ?= python3
CACHE := $(CURDIR)/.cache
VENV := $(CACHE)/venv
LINK := $(CACHE)/collections/ansible_collections/metalpool/k8s

export PATH := $(VENV)/bin:$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CACHE)/collections

.PHONY: tools

tools: $(VENV)/installed $(LINK)

$(VENV)/installed: tests/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: set PYTHON=")'
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --no-deps --requirement $<
	@touch $@

# Ansible finds a collection only under ansible_collections/<namespace>/<name>.
$(LINK):
	@mkdir -p $(@D)
	@ln -sfn ../../../.. $@
