#!/usr/bin/env bash
# Installs this system's installer from dist/ (building it if there is none), uses it, and removes it.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/common.sh"

{ [ -d build/venv ] && compgen -G 'dist/[Rr]owlift*' >/dev/null; } || packaging/build.sh
version=$(rowlift_version)

case $system in
linux)
    for tool in xvfb-run dbus-run-session gnome-keyring-daemon; do
        command -v "$tool" >/dev/null || fail "$tool is missing. Run packaging/linux/prepare.sh first."
    done
    [ ! -e /opt/rowlift ] || fail "Rowlift is installed, and this test would remove it. Remove it first."
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    (($(id -u) == 0)) || as_root=(sudo "${as_root[@]}")
    home=$(mktemp -d) # so that the keychain is a new one, on a message bus of its own
    trap '"${as_root[@]}" dpkg --purge rowlift; rm -rf "$home"' EXIT
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "./dist/rowlift_${version}_$(dpkg --print-architecture).deb"
    env -i PATH="$PATH" HOME="$home" XDG_RUNTIME_DIR="$home" LANG=C.UTF-8 \
        xvfb-run -a -s "-screen 0 1280x800x24" dbus-run-session build/venv/bin/python packaging/smoke.py /usr/bin --keychain
    ;;
macos)
    disk=$(mktemp -d)
    hdiutil attach -quiet -nobrowse -mountpoint "$disk" "dist/Rowlift-$version-$(uname -m).dmg"
    trap 'hdiutil detach -quiet -force "$disk"' EXIT
    from_venv build/venv python packaging/smoke.py "$disk/Rowlift.app/Contents/MacOS" --keychain
    ;;
windows)
    folder=$(cygpath "$LOCALAPPDATA")/Programs/Rowlift
    [ ! -e "$folder" ] || fail "Rowlift is installed, and this test would remove it. Remove it first."
    "dist/Rowlift-$version-setup.exe" //S
    trap '"$folder/uninstall.exe" //S' EXIT
    from_venv build/venv python packaging/smoke.py "$folder" --keychain
    ;;
esac
