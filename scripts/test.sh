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
status=0
OMP_WAIT_POLICY=passive ctest --preset "$config" --parallel 2 "$@" || status=$?

python=$(sed -n 's/^_\?Python3_EXECUTABLE:[A-Z]*=//p' "build/$config/CMakeCache.txt" | head -n 1)
missing=()
for module in h5py hatchet thicket matplotlib playwright segyio viztracer; do
  "$python" -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$module'))" || missing+=("$module")
done
[ -n "$(type -P chromium chromium-browser)" ] || missing+=(Chromium)
if [ ${#missing[@]} != 0 ]; then
  echo "Some tests skip for want of: ${missing[*]}. 'pip install -r .ci/requirements.txt' has the Python packages."
fi
exit "$status"
