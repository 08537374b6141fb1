#!/usr/bin/env bash
# Usage: scripts/exercise.sh N [--hint] [--solution] [--recorded]
PYTHONPATH=$(dirname -- "$(readlink -f -- "$0")") exec python3 -B -m tutorial.exercise "$@"
