#!/bin/sh
# Gradescope runs this once, as root, with the uploaded archive unpacked in /autograder/source.
set -eu
apt-get update
apt-get install -y gcc ninja-build pkg-config python3 python3-venv libyaml-dev libjansson-dev
# Some of Gradescope's images package a Meson older than 1.0.
python3 -m venv /opt/meson
/opt/meson/bin/pip install meson
cd /autograder/source
/opt/meson/bin/meson setup build -Dtests=disabled -Dexamples=false
ninja -C build tools/hash/adamem_hash
