#!/usr/bin/env bash
# Builds this system's installer into dist/, from a clean export of a commit:  packaging/build.sh [COMMIT]
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"
need_uv

rm -rf build/source build/bundle build/work
mkdir -p build/source dist
git archive "${1:-HEAD}" | tar -x -C build/source
(
    cd build/source
    uv venv -q --clear ../venv
    uv pip install -q --python ../venv --constraints requirements.txt --group packaging .
)
from_venv build/venv pyinstaller --log-level ERROR --workpath build/work --distpath build/bundle \
    build/source/packaging/rowlift.spec
"packaging/$system/package.sh"
du -sh build/bundle/rowlift dist/*
