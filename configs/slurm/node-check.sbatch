#!/usr/bin/env bash
# Runs the lenient script on each node of the allocation; check.sbatch is stricter. Submit it from
# the checkout, and adapt the options to your site.
#   . setup-env.sh cuda && sbatch --nodes 4 configs/slurm/node-check.sbatch [node-check's options]
#SBATCH --job-name=node-check
#SBATCH --exclusive
#SBATCH --gpus-per-node=4
#SBATCH --time=5
set -euo pipefail
cd "$SLURM_SUBMIT_DIR"

gpus=${SLURM_GPUS_PER_NODE:-0} # perhaps with a type, as in h100:4
# One failing node must not stop the others.
srun --ntasks-per-node=1 --cpu-bind=none --kill-on-bad-exit=0 --wait=0 --label \
  scripts/node-check.sh --gpus "${gpus##*:}" --out "node-check-$SLURM_JOB_ID" "$@"
