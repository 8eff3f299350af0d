#!/bin/sh
# Runs ansible-test on a copy, since it needs a real ansible_collections/<namespace>/<name> path.
set -eu

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
mkdir -p "$copy/ansible_collections/metalpool/k8s"
cp -R LICENSE README.md galaxy.yml meta playbooks plugins roles "$copy/ansible_collections/metalpool/k8s"
cd "$copy/ansible_collections/metalpool/k8s"

# These install their own tools from the internet.
set --
for test in ansible-doc changelog import pep8 pylint runtime-metadata validate-modules yamllint; do
    set -- "$@" --skip-test "$test"
done
ansible-test sanity --local --python "$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')" "$@" </dev/null
