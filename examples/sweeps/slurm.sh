#!/bin/sh
# Runs a sweep as a Slurm job array, a shard for each task:
#
#   sbatch --wait --array=1-8 slurm.sh shards --sweep l1.ways=2,4,8 --sweep ... INPUT
#   awk 'NR == 1 || FNR > 1' shards/*.csv > sweep.csv
#
# A task that was stopped or ran out of time resumes when it is submitted again. To submit only
# some tasks, give the original count too: SHARDS=8 sbatch --array=3,5 slurm.sh ...
#
#SBATCH --job-name=adamem-sweep
#SBATCH --array=1-8
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=512M
#SBATCH --time=1:00:00
set -eu
folder=${1:?usage: sbatch slurm.sh FOLDER ADAMEM_RUN_ARGUMENT...}
shift

mkdir -p "$folder"
# Padded, so that the shell lists the shards in order.
output=$folder/shard-$(printf %05d "$SLURM_ARRAY_TASK_ID").csv
exec "${ADAMEM_RUN:-adamem_run}" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_MAX}" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" --output "$output" "$@"
