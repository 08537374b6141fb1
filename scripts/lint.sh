#!/usr/bin/env bash
# Runs every linter and type checker. clang-tidy reads the compile commands of build/cuda-mpi, so first:
#   scripts/build.sh cuda-mpi -DSONDE_TESTS=ON
set -euo pipefail

cd "$(dirname -- "$(readlink -f -- "$0")")/.."
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

echo "clang-format"
files '*.[ch]' '*.[ch]pp' '*.cu' '*.cuh' '*.js' | xargs -0 clang-format --dry-run --Werror
echo "shellcheck"
files '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck -x
echo "ruff"
ruff check --quiet .
ruff format --quiet --check .
echo "mypy"
mypy --no-error-summary
echo "clang-tidy" # not on .cu files: clang cannot parse the headers of recent CUDA versions
tidy=(clang-tidy -p build/cuda-mpi --quiet --extra-arg=-w --extra-arg=--gcc-toolchain=/usr)
files '*.c' | xargs -0 "${tidy[@]}" 2>&1 | sed '/ warnings\? generated\.$/d'

# Reading the standard headers once takes a third off the time. Each file's own flags differ a little.
compiler=$(dirname -- "$(readlink -f -- "$(command -v clang-tidy)")")/clang++
if printf '#include <%s>\n' algorithm chrono filesystem fmt/format.h functional map mutex span thread \
  >build/lint.hpp && "$compiler" --no-default-config --gcc-toolchain=/usr -std=c++20 -O2 -fPIC \
  -fpch-instantiate-templates -c build/lint.hpp -o build/lint.pch 2>/dev/null; then
  tidy+=(--extra-arg={-std=c++20,-include-pch,"$PWD/build/lint.pch",-Xclang,-fno-validate-pch})
fi
files '*.cpp' | xargs -0 -n 4 -P "$(nproc)" "${tidy[@]}" 2>&1 |
  sed '/ warnings\? generated\.$/d; /^\[[0-9]*\/[0-9]*\] .*Processing file/d'
