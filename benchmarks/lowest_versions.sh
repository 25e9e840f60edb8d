#!/usr/bin/env bash
# Runs the main job, on SQLite and on Postgres, with the lowest versions that pyproject.toml allows.
set -euo pipefail
cd "$(dirname "$0")/.."
environment="$(mktemp -d)"
trap 'rm -rf "$environment"' EXIT

uv venv -q "$environment"
uv pip install -q --python "$environment" --compile-bytecode --resolution lowest-direct --editable . \
    "pytest>=9" "pytest-timeout>=2.4" "pytest-xdist>=3.8" "hypothesis>=6.150"
"$environment/bin/pytest" -q tests/service/test_main_job.py "$@"
