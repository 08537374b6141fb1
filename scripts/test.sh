#!/usr/bin/env bash
# Usage: scripts/test.sh [CONFIG] [CTEST_OPTION...]
# Sets up a configuration as setup-env.sh does, builds its tests and runs them.
#   scripts/test.sh                 everything that needs no GPU
#   scripts/test.sh cuda -L gpu     the GPU tests
set -euo pipefail

cd "$(dirname -- "$(readlink -f -- "$0")")/.."
config=default
if [ $# -gt 0 ] && [ "${1#-}" = "$1" ]; then
  config=$1
  shift
fi
scripts/build.sh "$config" -DSONDE_TESTS=ON
# Tests run side by side, so idle OpenMP threads must not spin.
OMP_WAIT_POLICY=passive exec ctest --preset "$config" --parallel 2 "$@"
