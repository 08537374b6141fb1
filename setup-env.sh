# shellcheck shell=bash
# Usage, in bash or zsh, from any directory:   . setup-env.sh [default|mpi|cuda|cuda-mpi]
#
# Builds that configuration in build/<config>, installs it into install/<config>, and puts its
# programs first on PATH. SONDE_COMPAT_PREFIX then names what stands in for Caliper and Adiak. It
# changes nothing else in the calling shell.

_sonde_config=${1:-default}
if [ -n "${ZSH_VERSION-}" ]; then
  eval '_sonde_script=${(%):-%x}'
  case "${ZSH_EVAL_CONTEXT-}" in *:file*) ;; *) _sonde_script= ;; esac
elif [ -n "${BASH_VERSION-}" ] && (return 0 2>/dev/null); then
  _sonde_script=${BASH_SOURCE[0]}
  # Sourced with no argument, a file sees those of the calling script, which are not meant for it.
  [ "${BASH_ARGV[0]-}" != "$_sonde_script" ] || _sonde_config=default
else
  _sonde_script=
fi

# A function, so that it can clean up after itself and still give a status.
_sonde_setup() {
  unset -f _sonde_setup
  unset _sonde_script _sonde_config
  if [ -z "$1" ]; then
    echo "setup-env.sh must be sourced in bash or zsh: . setup-env.sh [CONFIG]" >&2
    return 2
  fi
  local root kept="" rest="$PATH:"
  root=$(dirname -- "$(readlink -f -- "$1")")
  bash "$root/scripts/build.sh" "$2" || return
  while [ -n "$rest" ]; do # drops the entry of any configuration that was set up earlier
    case "${rest%%:*}" in
      "$root"/install/*/bin) ;;
      *) kept="$kept:${rest%%:*}" ;;
    esac
    rest=${rest#*:}
  done
  export PATH="$root/install/$2/bin$kept"
  export SONDE_COMPAT_PREFIX="$root/install/$2/compat"
}
_sonde_setup "$_sonde_script" "$_sonde_config"
