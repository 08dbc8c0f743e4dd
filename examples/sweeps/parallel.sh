#!/bin/sh
# Runs a sweep in SHARDS parts under GNU Parallel and prints the joined CSV:
#
#   parallel.sh 4 --sweep l1.ways=2,4,8 --sweep pad=0..3 transpose_tiled.kernel > sweep.csv
#
# For several machines that share a file system, set PARALLEL="--sshloginfile hosts --workdir ."
set -eu
shards=${1:?usage: parallel.sh SHARDS ADAMEM_RUN_ARGUMENT...}
shift

status=0
rows=$(seq "$shards" |
    parallel --keep-order --quote "${ADAMEM_RUN:-adamem_run}" --jobs 1 --shard "{}/$shards" "$@") ||
    status=1
# Every shard starts with the header. Keep the first.
printf '%s\n' "$rows" | awk 'NR == 1 || !/^point,/'
exit "$status"
