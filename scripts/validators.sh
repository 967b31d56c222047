#!/bin/sh
# Installs axe and veraPDF into .venv, where the tests of accessibility look for them.
set -eu

[ -f .venv/axe/node_modules/axe-core/axe.min.js ] ||
  npm install --silent --no-save --prefix .venv/axe axe-core
[ -x .venv/verapdf/bin/verapdf ] || command -v verapdf >/dev/null ||
  micromamba create --quiet --yes --no-deps --prefix "$PWD/.venv/verapdf" --channel conda-forge verapdf
