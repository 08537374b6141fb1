#!/usr/bin/env bash
# Usage: scripts/test-port.sh aarch64|both-mpi|cuda-12.4|cuda-12.9 [CMAKE_OPTION...]
# Builds and tests the preset of another kind of machine. The libraries or the toolkit that the
# preset needs are downloaded into build/<preset>/prefix, unless that folder is there.
set -euo pipefail

root=$(dirname -- "$(dirname -- "$(readlink -f -- "$0")")")
cd "$root"
preset=${1-}
prefix=$root/build/$preset/prefix
# shellcheck source=scripts/packages.sh
. scripts/packages.sh

fail() {
  echo "sonde: $1" >&2
  exit "${2:-1}"
}

from_conda_forge() {
  local conda
  conda=$(type -P micromamba mamba conda | head -n 1) || true
  [ -n "$conda" ] || fail "the $preset preset needs micromamba, mamba or conda"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@"
}

# With package lists of its own, so that the system gains no architecture.
from_debian_arm64() {
  local state=$prefix/apt package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$state" -o Dir::State::status=/dev/null -o "Dir::Cache=$state"
    -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$state/lists/partial"
  "${apt[@]}" update
  (cd "$state" && "${apt[@]}" download "$@")
  for package in "$state"/*.deb; do dpkg -x "$package" "$prefix"; done
  rm -r "$state"
  # Debian has zlib in /lib, where neither its link nor the linker would find it.
  cp -a "$prefix"/lib/aarch64-linux-gnu/libz.so.* "$prefix/usr/lib/aarch64-linux-gnu/" 2>/dev/null || true
  ln -sf libz.so.1 "$prefix/usr/lib/aarch64-linux-gnu/libz.so"
}

download() {
  [ ! -d "$prefix" ] || return 0
  echo "sonde: downloading ${*:2} into $prefix"
  trap 'rm -rf "$prefix"' EXIT
  "$@"
  trap - EXIT
}

case $preset in
  aarch64)
    type aarch64-linux-gnu-g++ qemu-aarch64 >/dev/null 2>&1 ||
      apt_install g++-aarch64-linux-gnu qemu-user ||
      fail "the aarch64 preset needs Debian's g++-aarch64-linux-gnu and qemu-user"
    download from_debian_arm64 libcli11-dev libfmt-dev '?name(^libfmt[0-9]+$)' libgmock-dev \
      libgtest-dev nlohmann-json3-dev zlib1g zlib1g-dev
    ;;
  both-mpi) download from_conda_forge mpich ;;
  cuda-12.4 | cuda-12.9)
    download from_conda_forge "cuda-version=${preset#cuda-}" cuda-nvcc-impl cuda-cudart-dev \
      cuda-cupti-dev cuda-nvtx-dev
    ;;
  *) fail "name one of these presets: aarch64, both-mpi, cuda-12.4, cuda-12.9" 2 ;;
esac
cmake --preset "$preset" "${@:2}"
cat "build/$preset/summary.txt"
cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}"
OMP_WAIT_POLICY=passive exec ctest --preset "$preset"
