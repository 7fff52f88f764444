#!/usr/bin/env bash
# Makes the disk image from the bundle. With ROWLIFT_MACOS_IDENTITY set, PyInstaller has signed the app and this signs
# the image. With ROWLIFT_NOTARY_PROFILE too, Apple notarises it.
# shellcheck source=packaging/common.sh
source "$(dirname "$0")/../common.sh"

image=dist/Rowlift-$(rowlift_version)-$(uname -m).dmg
rm -rf build/image
mkdir build/image
ditto build/bundle/Rowlift.app build/image/Rowlift.app
cp build/work/rowlift/assets/NOTICES.txt build/image/Licences.txt
ln -s /Applications build/image/Applications
hdiutil create -ov -volname Rowlift -format ULMO -srcfolder build/image "$image"

if [ -n "${ROWLIFT_MACOS_IDENTITY:-}" ]; then
    codesign --verify --deep --strict build/image/Rowlift.app
    codesign --sign "$ROWLIFT_MACOS_IDENTITY" --timestamp "$image"
    if [ -n "${ROWLIFT_NOTARY_PROFILE:-}" ]; then
        xcrun notarytool submit "$image" --keychain-profile "$ROWLIFT_NOTARY_PROFILE" --wait
        xcrun stapler staple "$image"
    fi
fi
