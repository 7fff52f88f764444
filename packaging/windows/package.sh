#!/usr/bin/env bash
# Makes the installer from the bundle, in Git Bash. Needs NSIS. With ROWLIFT_WINDOWS_THUMBPRINT set to the thumbprint
# of a certificate in the user's store, signtool signs the two programs and the installer.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../common.sh"
kits=("/c/Program Files (x86)/Windows Kits/10/bin"/10.*/x64)
PATH="$PATH:/c/Program Files (x86)/NSIS:${kits[-1]}"
command -v makensis >/dev/null || fail "Install NSIS first: https://nsis.sourceforge.io"

sign() {
    [ -n "${ROWLIFT_WINDOWS_THUMBPRINT:-}" ] || return 0
    signtool sign -sha1 "$ROWLIFT_WINDOWS_THUMBPRINT" -fd sha256 -td sha256 \
        -tr "${ROWLIFT_TIMESTAMP_URL:-http://timestamp.digicert.com}" "$@"
}

version=$(rowlift_version)
sign build/bundle/rowlift/rowlift.exe build/bundle/rowlift/rowlift-cli.exe
makensis -V2 -WX -NOCD "-DVERSION=$version" packaging/windows/rowlift.nsi
sign "dist/Rowlift-$version-setup.exe"
