name: Package

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, python: .venv/bin/python }  # the oldest glibc that the pinned wheels allow
          - { os: windows-2022, python: .venv/Scripts/python }
          - { os: macos-15, python: .venv/bin/python }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Tools on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends build-essential pkg-config libmp3lame-dev libopus-dev \
            zlib1g-dev libdbus-1-3 libegl1 libfontconfig1 libgl1 libpulse0 libva-drm2 libwayland-cursor0 libxcb-cursor0 \
            libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 desktop-file-utils fonts-dejavu-core \
            imagemagick xdotool xvfb
      - name: Tools on macOS
        if: runner.os == 'macOS'
        run: |
          brew install lame opus pkgconf
          echo "CPATH=$(brew --prefix lame)/include" >>"$GITHUB_ENV"
          echo "LIBRARY_PATH=$(brew --prefix lame)/lib" >>"$GITHUB_ENV"
      - name: Tools on Windows
        if: runner.os == 'Windows'
        id: msys
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          install: make diffutils
          pacboy: gcc:p pkgconf:p lame:p opus:p zlib:p
      - name: Put them on the path
        if: runner.os == 'Windows'
        shell: pwsh
        env:
          MSYS2: ${{ steps.msys.outputs.msys2-location }}
        run: |
          "$env:MSYS2\usr\bin", "$env:MSYS2\ucrt64\bin", "${env:ProgramFiles(x86)}\Inno Setup 6" >> $env:GITHUB_PATH
          "MSYSTEM=UCRT64" >> $env:GITHUB_ENV

      - run: python installer/bootstrap.py --no-demo
      - run: ${{ matrix.python }} -m installer.build
      - name: Try it offline
        if: runner.os == 'Linux'
        run: sudo installer/linux/accept.sh dist/voxcase_*.deb dist/acceptance
      - uses: actions/upload-artifact@v4
        with:
          name: voxcase-${{ matrix.os }}
          path: |
            dist/voxcase-*
            dist/*.deb
            dist/acceptance
