name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  scripts:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v6
      - run: shellcheck -x run .ci/run packaging/*.sh packaging/*/*.sh

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false # the test files' line endings matter
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: packaging/linux/prepare.sh
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux package runs on systems as new as the one that built it, and newer.
        os: [ubuntu-22.04, ubuntu-22.04-arm, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      SIGN_MACOS: ${{ github.ref_type == 'tag' && secrets.MACOS_CERTIFICATE != '' }}
      SIGN_WINDOWS: ${{ github.ref_type == 'tag' && secrets.WINDOWS_CERTIFICATE != '' }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
      - name: Install the Linux build tools
        if: runner.os == 'Linux'
        run: packaging/linux/prepare.sh
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Prepare to sign for macOS
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM_ID }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -t 7200 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security list-keychains -d user -s "$keychain" login.keychain
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          rm "$RUNNER_TEMP/certificate.p12"
          echo "ROWLIFT_MACOS_IDENTITY=Developer ID Application" >>"$GITHUB_ENV"
          if [ -n "$APPLE_ID" ]; then
            xcrun notarytool store-credentials rowlift --apple-id "$APPLE_ID" --password "$APPLE_PASSWORD" --team-id "$APPLE_TEAM"
            echo "ROWLIFT_NOTARY_PROFILE=rowlift" >>"$GITHUB_ENV"
          fi
      - name: Prepare to sign for Windows
        if: runner.os == 'Windows' && env.SIGN_WINDOWS == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = Join-Path $env:RUNNER_TEMP certificate.pfx
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $certificate = Import-PfxCertificate -FilePath $file -CertStoreLocation Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          "ROWLIFT_WINDOWS_THUMBPRINT=$($certificate.Thumbprint)" >> $env:GITHUB_ENV

      - run: packaging/build.sh
      - run: packaging/smoke.sh
      - uses: actions/upload-artifact@v6
        with:
          name: rowlift-${{ matrix.os }}
          path: dist/
          if-no-files-found: error
          compression-level: 0
