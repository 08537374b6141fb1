# shellcheck shell=bash
# Installing what is missing. Sourced by build.sh, which sets $root.

# packages_of COLUMN NAME...: their packages, from that column of configs/packages.txt.
packages_of() {
  local column=$1 name
  shift
  for name in "$@"; do
    awk -v name="$name" -v column="$column" '$1 == name { print $column }' \
      "${root:?}/configs/packages.txt"
  done | tr ',\n' '  '
}

# apt_install PACKAGE...: as root or through sudo, which may ask for a password only on a terminal.
apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || return 1
    if [ -t 0 ]; then apt=(sudo "${apt[@]}"); else apt=(sudo -n "${apt[@]}"); fi
  fi
  echo "sonde: installing $* with apt"
  "${apt[@]}" update || true # the lists at hand may do
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# explain_missing NAME...
explain_missing() {
  cat >&2 <<END
sonde: missing: $*. Load a module, set CMAKE_PREFIX_PATH, or install with one of:
  sudo apt-get install $(packages_of 2 "$@")
  conda install -c conda-forge $(packages_of 3 "$@")
END
}

# install_missing NAME...
install_missing() {
  local packages
  read -ra packages <<<"$(packages_of 2 "$@")"
  apt_install "${packages[@]}" && return
  explain_missing "$@"
  return 1
}
