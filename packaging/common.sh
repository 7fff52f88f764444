# shellcheck shell=bash
# Sourced by the other scripts, which then run in the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH=$PATH:$PWD/.tools/bin:$PWD/.tools/Scripts:$PWD/.tools # where ./run puts uv
export UV_SYSTEM_CERTS=${UV_SYSTEM_CERTS:-true}

case $(uname -s) in
Linux) system=linux ;;
Darwin) system=macos ;;
*) system=windows ;;
esac

fail() {
    echo "$@" >&2
    exit 2
}

# Runs a program from a virtual environment:  from_venv FOLDER PROGRAM [ARGUMENT...]
from_venv() {
    local programs=bin
    [ "$system" != windows ] || programs=Scripts
    "$1/$programs/$2" "${@:3}"
}

rowlift_version() { from_venv build/venv python -c 'import rowlift_core; print(rowlift_core.__version__, end="")'; }

need_uv() { command -v uv >/dev/null || fail "This needs uv. Run ./run setup, or see https://docs.astral.sh/uv/."; }
