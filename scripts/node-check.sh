#!/usr/bin/env bash
# Usage: scripts/node-check.sh [--record] [OPTION...]      --help lists the options
exec python3 -B -Xutf8 "$(dirname -- "$(readlink -f -- "$0")")/../tools/start.py" check.script "$@"
