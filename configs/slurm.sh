#!/usr/bin/env bash
# One movie on a cluster, in either of two ways. Submit it again after a failure or a time limit: only the missing
# frames are rendered. `compare CONFIG` and `encode DUMPS ARCHIVE` are shared in the same ways.
#
#   sbatch --ntasks=8 configs/slurm.sh my.yaml      # tasks of srun, in any build
#   sbatch --array=1-8 configs/slurm.sh my.yaml     # a job array; the last to end makes the light curve and the movie
#
#SBATCH --job-name=slowlight
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=8
#SBATCH --time=1:00:00
set -euo pipefail

if [[ -n "${SLURM_ARRAY_TASK_ID:-}" ]]; then
  slowlight render "$1" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX"
else
  srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" slowlight render "$1"
fi
