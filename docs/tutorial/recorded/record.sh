#!/usr/bin/env bash
# Makes the profiles of this folder, in the current directory. It needs a GPU, a Kokkos that runs
# there, permission to read its counters, and `. setup-env.sh cuda`.
set -euo pipefail
scripts=$(dirname -- "$(readlink -f -- "$0")")/../../../scripts

# record NAME OPTIONS COMMAND...
record() {
  SONDE_CONFIG="sonde-profile,profile.cuda,$2,output=$1,metadata(hostname=node)" "${@:3}" >/dev/null
}

sonde calibrate --only gpu
record xsbench "" XSBench -k 4 -s small -m event
for k in 0 1 2 3 4 5 6 7; do record "xsbench-k$k" "" XSBench -k $k -s large -m event; done
for k in 0 4 6 7; do
  record "counters-k$k" cuda.counters.launches=1 XSBench -k $k -s large -m event
done
record transfer "" transfer
record pipeline cuda.busy transfer -m pipeline
record heat-plain "" heat -d 512 512 512 --variant plain
record heat-tuned "" heat -d 512 512 512
record heat-kokkos profile.kokkos heat -d 512 512 512 --backend kokkos

for n in 2 3 4 5; do
  "$scripts/exercise.sh" $n >/dev/null || true
  "$scripts/exercise.sh" $n --solution >/dev/null
done
"$scripts/exercise.sh" 8 --solution >/dev/null
mv my-exercises/8-solution.json 8-before.json
mv my-exercises/*.json .
rm -r my-exercises
sed -i -E 's/"(hostname|cmdline|opts:output)":"[^"]*"/"\1":""/g' [0-9]*.json
