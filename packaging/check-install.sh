#!/usr/bin/env bash
# Installs Rowlift with `uv tool install`, outside the checkout, and runs the main job with it.
#   packaging/check-install.sh wheel    from a wheel of the working tree
#   packaging/check-install.sh git      from the latest commit, by its git+file:// address
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"
need_uv

root=$PWD
scratch=$(mktemp -d)
trap 'cd "$root"; rm -rf "$scratch"' EXIT
case ${1:-} in
wheel)
    uv build -q --wheel --out-dir "$scratch"
    package=(--constraints "$root/requirements.txt" "$scratch"/*.whl)
    ;;
git) package=("git+file://$root") ;; # with the latest libraries, as a user gets them
*) fail "Usage: $0 wheel|git" ;;
esac

cd "$scratch"
UV_TOOL_DIR=$scratch/tools UV_TOOL_BIN_DIR=$scratch/bin uv tool install -q --compile-bytecode \
    --python "$(cat "$root/.python-version")" "${package[@]}"
QT_QPA_PLATFORM=offscreen from_venv tools/rowlift python "$root/packaging/smoke.py" bin --main-job
