#!/usr/bin/env bash
# Usage: scripts/node-check.sh [--record] [OPTION...]      --help lists the options
PYTHONPATH=$(dirname -- "$(readlink -f -- "$0")") exec python3 -B -m checks.node "$@"
