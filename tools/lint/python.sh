#!/bin/sh
# Checks our Python with ruff and mypy, which it installs once for each set of versions.
set -eu
cd "$(dirname "$0")/../.."

requirements=tools/lint/python-requirements.txt
venv=$PWD/node_modules/.cache/python-lint-$(cksum <"$requirements" | cut -d ' ' -f 1)
if [ ! -f "$venv/complete" ]; then
  python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$requirements"
  touch "$venv/complete"
fi

cd libs/sdk/python
"$venv/bin/python" -m ruff check
"$venv/bin/python" -m ruff format --check
"$venv/bin/python" -m mypy
