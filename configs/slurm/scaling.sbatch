#!/usr/bin/env bash
# One problem on 1, 2, 4, ... nodes, a rank for each GPU. Adapt the options to your site.
#   . setup-env.sh cuda-mpi && sbatch --nodes 8 configs/slurm/scaling.sbatch [MINIAPP OPTION...]
#   scripts/plot_sweep.py sweep-JOB/ranks-*.json
# For repeats, weak scaling, or resuming after the time limit, use `sonde sweep`: see docs/sweep.md.
#SBATCH --job-name=scaling
#SBATCH --exclusive
#SBATCH --gpus-per-node=4
#SBATCH --ntasks-per-node=4
#SBATCH --time=20
set -euo pipefail
cd "$SLURM_SUBMIT_DIR"
[ $# -gt 0 ] || set -- acoustic -d 944 944 944 -so 8 --steps 200 --start noise --repeat 3

# Ranks need srun's help to find each other. For MPICH, set SLURM_MPI_TYPE=pmi2.
if [[ $(scontrol show config 2>&1) =~ MpiDefault\ +=\ (none|\(null\)) ]]; then
  export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
fi

out=sweep-$SLURM_JOB_ID
for ((nodes = 1; nodes <= SLURM_JOB_NUM_NODES; nodes *= 2)); do
  ranks=$((nodes * SLURM_NTASKS_PER_NODE))
  srun --nodes="$nodes" --ntasks="$ranks" "$@" --json "$out/ranks-$ranks.json" \
    -P "sonde-profile,profile.mpi,output=$out/profile-$ranks"
done
