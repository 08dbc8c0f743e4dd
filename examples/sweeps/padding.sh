#!/bin/sh
# Pads the shared tile of a transpose by 0 to 8 floats a row, and shows what that does to its bank
# conflicts and its time. Further options go to adamem_run, as in: padding.sh -D n=2048
set -eu
kernel=$(dirname "$0")/../kernels/transpose_tiled.kernel

rows=$("${ADAMEM_RUN:-adamem_run}" --sweep pad=0..8 "$@" "$kernel")
printf '%s\n' "$rows" | awk -F, '
    NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
    { printf "%3s  %12s  %21s  %s\n", $column["pad"], $column["time_ns"],
        $column["shared.bank_conflicts"], $column["limit"] }'
