#!/usr/bin/env bash
# Makes the Debian package from the bundle. Needs dpkg-dev. With ROWLIFT_GPG_KEY set, also signs it.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../common.sh"
command -v dpkg-shlibdeps >/dev/null || fail "dpkg-dev is missing. Run packaging/linux/prepare.sh first."
umask 022

version=$(rowlift_version)
architecture=$(dpkg --print-architecture)
package=dist/rowlift_${version}_$architecture.deb
tree=build/debian/rowlift
rm -rf build/debian
mkdir -p "$tree"/{DEBIAN,opt,usr/bin}

cp -a build/bundle/rowlift "$tree/opt/"
ln -s /opt/rowlift/rowlift /opt/rowlift/rowlift-cli "$tree/usr/bin/"
share() { install -D -m 644 "$1" "$tree/usr/share/$2"; }
share packaging/linux/rowlift.desktop applications/rowlift.desktop
share build/source/resources/rowlift_resources/icons/rowlift.svg icons/hicolor/scalable/apps/rowlift.svg
share build/work/rowlift/assets/rowlift.png icons/hicolor/256x256/apps/rowlift.png
share build/work/rowlift/assets/NOTICES.txt doc/rowlift/copyright
find "$tree" -type f -name '*.so*' -exec chmod 644 {} +
chmod -R u+rwX,go+rX,go-w "$tree"

# The system packages that the bundle's own files link to. Qt does without its GTK theme where GTK is absent.
touch build/debian/control
linked=$(
    cd build
    inside=debian/rowlift/opt/rowlift/_internal
    find debian/rowlift/opt -type f \( -name '*.so*' -o -name rowlift \) ! -name libqgtk3.so \
        -exec dpkg-shlibdeps -O --warnings=0 --ignore-missing-info "-l$inside" "-l$inside/numpy.libs" {} +
)

cat >"$tree/DEBIAN/control" <<CONTROL
Package: rowlift
Version: $version
Architecture: $architecture
Maintainer: ${ROWLIFT_MAINTAINER:-The Rowlift developers <rowlift@example.org>}
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: ${linked#shlibs:Depends=}, ca-certificates, tzdata, fonts-dejavu-core | fonts-liberation | fonts-noto-core
Recommends: gnome-keyring | kwallet6 | libkf5wallet-bin | keepassxc, libgtk-3-0, xdg-utils
Section: utils
Priority: optional
Description: move a spreadsheet into Marketo, Marketing Cloud or Action Builder
 Rowlift matches the columns of a file to a service's fields, shows what will
 change, uploads within the service's limits and accounts for every row.
CONTROL
(cd "$tree" && find opt usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group -Zxz --build "$tree" "$package"

if [ -n "${ROWLIFT_GPG_KEY:-}" ]; then
    gpg --batch --yes --local-user "$ROWLIFT_GPG_KEY" --armor --detach-sign "$package"
fi
