#!/usr/bin/env bash
# Usage: scripts/build.sh CONFIG [CMAKE_OPTION...]
# Configures, builds and installs one configuration, doing only what is out of date.
# setup-env.sh and scripts/test.sh both set up through this.
set -euo pipefail

root=$(dirname -- "$(dirname -- "$(readlink -f -- "$0")")")
config=${1:-default}
cmake_options=("${@:2}")
forget=() # options that drop what CMake has found before
build=$root/build/$config
log=$build/setup.log
# shellcheck source=scripts/packages.sh
. "$root/scripts/packages.sh"

has() { command -v "$1" >/dev/null; }

fail() {
  echo "sonde: $1" >&2
  exit "${2:-1}"
}

fail_with_log() {
  tail -n 30 "$log" >&2
  fail "$1; the whole log is $log"
}

ensure_tools() {
  local missing=()
  has cmake || missing+=(cmake)
  has ninja || has make || missing+=(ninja)
  [ -n "${CXX-}" ] || has c++ || missing+=(compiler)
  [ ${#missing[@]} = 0 ] || install_missing "${missing[@]}"
}

ensure_nvcc() {
  local home
  if [ -n "${CUDACXX-}" ] || has nvcc; then return; fi
  for home in "${CUDA_HOME-}" "${CUDA_PATH-}" "${CUDAToolkit_ROOT-}" /usr/local/cuda; do
    if [ -n "$home" ] && [ -x "$home/bin/nvcc" ]; then
      export CUDACXX=$home/bin/nvcc
      return
    fi
  done
  fail "the $config configuration needs the CUDA toolkit 12 or 13, and there is no nvcc.
Load its module, set CUDA_HOME, or install it with one of:
  sudo apt-get install cuda-toolkit    (from NVIDIA's repository)
  conda install -c conda-forge cuda-toolkit
Without CUDA: . setup-env.sh"
}

run_cmake() {
  local generator=()
  if [ ! -f "$build/CMakeCache.txt" ] && [ -z "${CMAKE_GENERATOR-}" ] && has ninja; then
    generator=(-G Ninja)
  fi
  rm -f "$build/missing.txt" "$build/wanted.txt" "$build/summary.txt"
  cmake -S "$root" --preset "$config" "${generator[@]}" "${forget[@]}" "${cmake_options[@]}" \
    >"$log" 2>&1
}

configure() {
  local missing
  run_cmake && return
  if [ -s "$build/missing.txt" ]; then
    mapfile -t missing <"$build/missing.txt"
    install_missing "${missing[@]}"
    run_cmake && return
    [ ! -s "$build/missing.txt" ] || explain_missing "${missing[@]}"
  fi
  rm -f "$build/summary.txt"
  fail_with_log "configuring failed"
}

# Tries once to install the optional parts that were not found; the build goes on either way.
add_wanted() {
  local wanted
  if [ ! -s "$build/wanted.txt" ] || cmp -s "$build/wanted.txt" "$build/tried.txt"; then return; fi
  mapfile -t wanted <"$build/wanted.txt"
  cp "$build/wanted.txt" "$build/tried.txt"
  if install_optional "${wanted[@]}"; then
    forget+=(-U 'HDF5_*') # it may have found the kind that does not suit
    configure
  fi
}

# CMake keeps the package that it found first, so make it look again when the user names another.
follow_roots() {
  local package variable
  for package in Kokkos HDF5 MPICH OpenMPI; do
    variable=${package}_ROOT
    if [ -n "${!variable-}" ] && ! grep -sqxF -- "${!variable}" "$build/$variable.txt"; then
      forget+=(-U "${package}_*")
      echo "${!variable}" >"$build/$variable.txt"
    fi
  done
}

# CMake cannot use a build folder that was configured at another path.
forget_if_moved() {
  local cache=$build/CMakeCache.txt
  if [ -f "$cache" ] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache"; then
    rm -rf "$cache" "$build/CMakeFiles" "$build/summary.txt"
  fi
}

compile() {
  local jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}
  if [ -t 1 ]; then
    cmake --build "$build" --parallel "$jobs" || fail "the build failed"
  else
    cmake --build "$build" --parallel "$jobs" >"$log" 2>&1 || fail_with_log "the build failed"
  fi
}

case $config in
  default | mpi) ;;
  cuda | cuda-mpi) ensure_nvcc ;;
  *) fail "there is no configuration '$config'; there are: default, mpi, cuda, cuda-mpi" 2 ;;
esac
ensure_tools
mkdir -p "$build"
if has flock; then # several shells or job steps may set up at once
  exec 9>"$build/.lock"
  flock 9 || true
fi
forget_if_moved
follow_roots
if [ ! -f "$build/summary.txt" ] || [ ${#cmake_options[@]}${#forget[@]} != 00 ]; then
  echo "sonde: building the $config configuration in $build"
  configure
  add_wanted
fi
compile
cmake --install "$build" >>"$log" 2>&1 || fail_with_log "installing failed"
echo "Sonde ($config) is ready in $root/install/$config"
cat "$build/summary.txt"
