#!/usr/bin/env bash
# Measures the network between pairs of the allocation's nodes, and singles out the bad ones. It
# needs a `sonde` with MPI on PATH. Adapt the options to your site.
#   sbatch --nodes 200 pairs.sbatch [--record] [--baselines DIR]
#SBATCH --job-name=pairs
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time=10
set -euo pipefail

# Ranks need srun's help to find each other. For MPICH, set SLURM_MPI_TYPE=pmi2.
if [[ $(scontrol show config 2>&1) =~ MpiDefault\ +=\ (none|\(null\)) ]]; then
  export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
fi

sonde check --pairs "$SLURM_JOB_NODELIST" --out "node-check-$SLURM_JOB_ID" "$@"
