#!/usr/bin/env bash
# Checks each node of the allocation. NOT TESTED on a real scheduler: adapt the options to your site.
#   . setup-env.sh cuda && sbatch --nodes 4 configs/slurm/node-check.sbatch [node-check's options]
#SBATCH --job-name=node-check
#SBATCH --exclusive
#SBATCH --gpus-per-node=4
#SBATCH --time=5
set -euo pipefail
cd "$SLURM_SUBMIT_DIR"

# One failing node must not stop the others.
srun --ntasks-per-node=1 --cpu-bind=none --kill-on-bad-exit=0 --wait=0 --label \
  scripts/node-check.sh --gpus "${SLURM_GPUS_PER_NODE:-0}" --out "node-check-$SLURM_JOB_ID" "$@"
