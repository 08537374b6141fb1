#!/usr/bin/env bash
# Checks each node of the allocation, and summarises them. It needs only `sonde` on PATH. Adapt the
# options to your site, and --time to --soak.
#   sbatch --nodes 200 check.sbatch [OPTION OF 'sonde check'...]
#SBATCH --job-name=check
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --gpus-per-node=4
#SBATCH --time=10
set -euo pipefail

out=node-check-$SLURM_JOB_ID
gpus=${SLURM_GPUS_PER_NODE:-0} # perhaps with a type, as in h100:4
# One failing node must not stop the others. The summary names it, also if it leaves no result.
srun --ntasks-per-node=1 --cpu-bind=none --kill-on-bad-exit=0 --wait=0 --no-kill --label \
  sonde check --gpus "${gpus##*:}" --out "$out" "$@" || true
sonde fleet "$out" --hosts "$SLURM_JOB_NODELIST" --html "$out/fleet.html"
