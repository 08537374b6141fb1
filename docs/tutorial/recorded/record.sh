#!/usr/bin/env bash
# record.sh [xsbench] [transfer] [heat] [acoustic] [exercises]: makes those profiles of this folder, by default
# all, in the current directory. It needs a GPU and `. setup-env.sh cuda`; for xsbench and exercises also
# permission to read the GPU's counters, and for heat and acoustic a Kokkos that runs on the GPU.
set -euo pipefail
scripts=$(dirname -- "$(readlink -f -- "$0")")/../../../scripts

# record NAME OPTIONS COMMAND...
record() {
  SONDE_CONFIG="sonde-profile,profile.cuda,$2,output=$1,metadata(hostname=node)" "${@:3}" >/dev/null
}

record_xsbench() {
  record xsbench "" XSBench -k 4 -s small -m event
  record xsbench-async "" XSBench -k 4 -s small -m event --async
  for k in 0 1 2 3 4 5 6 7; do record "xsbench-k$k" "" XSBench -k $k -s large -m event; done
  record stalls-k0 callsite,cuda.stalls,cuda.metrics XSBench -k 0 -s large -m event --repeat 12
  for k in 0 4 6 7; do
    record "counters-k$k" cuda.counters.launches=1,cuda.busy XSBench -k $k -s large -m event
  done
}

record_transfer() {
  record transfer "" transfer
  record pipeline cuda.busy transfer -m pipeline
  transfer -m pipeline -P 'event-trace(output=pipeline-trace.json),trace.cuda,metadata(hostname=node)'
}

record_heat() {
  record heat-plain "" heat -d 512 512 512 --variant plain
  record heat-tuned "" heat -d 512 512 512
  record heat-kokkos profile.kokkos heat -d 512 512 512 --backend kokkos
}

record_acoustic() {
  for launch in stream graph; do
    record "acoustic-$launch" "" acoustic -d 20 20 20 --nbl 10 --steps 3200 --launch $launch
  done
  for backend in cuda kokkos; do
    for variant in plain tuned; do
      record "acoustic-$backend-$variant" "" \
        acoustic -d 432 432 432 -so 8 --steps 100 --start noise --backend $backend --variant $variant
    done
  done
}

record_exercises() {
  for n in 2 3 4 5 10 11; do
    "$scripts/exercise.sh" $n >/dev/null || true
    "$scripts/exercise.sh" $n --solution >/dev/null
  done
  "$scripts/exercise.sh" 8 --solution >/dev/null
  mv my-exercises/8-solution.json 8-before.json
  mv my-exercises/*.json .
  rm -r my-exercises
  sed -i -E 's/"(hostname|cmdline|opts:output)":"[^"]*"/"\1":""/g' [0-9]*.json
}

[ $# -gt 0 ] || set -- xsbench transfer heat acoustic exercises
for group; do
  if ! declare -F "record_$group" >/dev/null; then
    echo "record.sh: expected xsbench, transfer, heat, acoustic or exercises, not '$group'" >&2
    exit 2
  fi
done
sonde calibrate --only gpu
for group; do "record_$group"; done
sed -i "s#$(dirname -- "$(readlink -f -- "$scripts")")/##g" ./*.json  # sources, from the top folder
