#!/usr/bin/env bash
# Installs what building and smoke-testing need on Debian or Ubuntu. Qt's libraries must be here at build time, since
# the package's Depends is worked out from them.
set -euo pipefail
as_root=(env DEBIAN_FRONTEND=noninteractive)
(($(id -u) == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends \
    binutils dpkg-dev xvfb xauth dbus gnome-keyring fonts-dejavu-core \
    libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libsm6 libxkbcommon0 libxkbcommon-x11-0 libx11-xcb1 \
    libxcb-{cursor0,icccm4,image0,keysyms1,randr0,render-util0,shape0,sync1,xfixes0,xinerama0,xkb1} \
    libwayland-{client0,cursor0}
