#!/usr/bin/env bash
# Builds the hosts against the libadamem that is installed under PREFIX, runs each, and replays its
# log through the C interface. Fails unless every time is the same.
set -euo pipefail

if [ $# -ne 1 ]; then
    echo "usage: $0 PREFIX" >&2
    exit 2
fi
prefix=$(cd "$1" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

description=$(find "$prefix" -name adamem.pc -print -quit)
if [ -z "$description" ]; then
    echo "$0: there is no adamem.pc under $prefix" >&2
    exit 1
fi
export PKG_CONFIG_PATH=${description%/*}${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
libdir=$(pkg-config --variable=libdir adamem)
read -ra adamem <<<"$(pkg-config --cflags --libs adamem) -Wl,-rpath,$libdir"
read -ra systemc <<<"$(pkg-config --cflags --libs systemc)"
warnings=(-Wall -Wextra -Werror)

for name in replay gem5_order gpu_like; do
    "${CC:-cc}" -std=c11 -O1 "${warnings[@]}" "$here/$name.c" -o "$work/$name" "${adamem[@]}"
done
"${CXX:-c++}" -std=c++17 "${warnings[@]}" "$here/systemc_host.cpp" -o "$work/systemc_host" \
    "${adamem[@]}" "${systemc[@]}"

check() {
    echo "== $1"
    shift
    "$@" | "$work/replay"
}

export SYSTEMC_DISABLE_COPYRIGHT_MESSAGE=1 ADAMEM_LIBRARY=$libdir/libadamem.so
check "C, in gem5's order" "$work/gem5_order"
check "C, like a GPU simulator" "$work/gpu_like"
check "SystemC, blocking" "$work/systemc_host" blocking
check "SystemC, non-blocking" "$work/systemc_host" non-blocking
check "Python" python3 -B "$here/python_host.py"
