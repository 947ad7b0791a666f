#!/usr/bin/env bash
# Rewrites requirements.lock for every platform and every Python from 3.11, keeping the versions that are in .venv.
# To move a package to a newer version, install that version in .venv first.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# uv prefers the versions that it finds in its output file.
.venv/bin/python -m pip list --format=freeze --exclude-editable >"$scratch/lock"

# pip is left out: each Python brings a pip that runs on it.
.venv/bin/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-emit-package pip \
    --no-header --no-annotate --quiet --output-file "$scratch/lock"

{
    echo "# Written by installer/lock.sh. Do not edit."
    cat "$scratch/lock"
} >installer/requirements.lock

# installer/bootstrap.py compiles nothing, so every pin needs a wheel wherever docs/workstation-guide.md says that Voxcase installs.
export MACOSX_DEPLOYMENT_TARGET=14.0
for python in $(.venv/bin/python -c 'from installer.bootstrap import PYTHONS; print(*PYTHONS)'); do
    for platform in x86_64-manylinux_2_34 aarch64-manylinux_2_39 x86_64-pc-windows-msvc aarch64-apple-darwin; do
        echo "Checking the wheels for Python $python on $platform"
        .venv/bin/uv pip install --dry-run --quiet --no-deps --only-binary :all: --target "$scratch/empty" \
            --python .venv/bin/python --python-version "$python" --python-platform "$platform" \
            --requirement installer/requirements.lock
    done
done
