#!/usr/bin/env bash
# Runs every linter and type checker. clang-tidy reads the compile commands of build/cuda-mpi, so first:
#   scripts/build.sh cuda-mpi -DSONDE_TESTS=ON
set -euo pipefail

cd "$(dirname -- "$(readlink -f -- "$0")")/.."
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

echo "clang-format"
files '*.[ch]' '*.[ch]pp' '*.cu' '*.cuh' '*.js' | xargs -0 clang-format --dry-run --Werror
echo "shellcheck"
files '*.sh' .ci/run | xargs -0 shellcheck -x
echo "ruff"
ruff check --quiet .
ruff format --quiet --check .
echo "mypy"
mypy --no-error-summary
echo "clang-tidy" # not on .cu files: clang cannot parse the headers of recent CUDA versions
files '*.c' '*.cpp' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build/cuda-mpi --quiet --extra-arg=-Wno-unknown-warning-option 2>&1 |
  sed '/ warnings\? generated\.$/d'
