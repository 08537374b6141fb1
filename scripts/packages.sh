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
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120
    -o Acquire::Retries=0 -o Acquire::http::Timeout=15)
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || return 1
    if [ -t 0 ]; then apt=(sudo "${apt[@]}"); else apt=(sudo -n "${apt[@]}"); fi
  fi
  echo "sonde: installing $* with apt"
  [ -n "${apt_is_updated-}" ] || "${apt[@]}" update || true # the lists at hand may do
  apt_is_updated=1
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

# install_optional NAME...: each by itself, so that one does not hold up another. Succeeds if any
# was installed. Of apt packages joined by '|', the first that installs is taken.
install_optional() {
  local name choices package status=1
  for name in "$@"; do
    IFS='| ' read -ra choices <<<"$(packages_of 2 "$name")"
    for package in "${choices[@]}"; do
      apt_install "$package" 2>/dev/null && status=0 && continue 2
    done
    echo "sonde: going on without $name. To have it, install it with one of these, then remove ${build:?}:"
    echo "  sudo apt-get install ${choices[0]}"
    echo "  conda install -c conda-forge '$(packages_of 3 "$name" | xargs)'"
  done
  return "$status"
}
