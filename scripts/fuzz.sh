#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [HARNESS...]]
# Fuzzes the parser of configurations and the readers of profiles and traces, for 300 seconds each.
# It needs a Clang with libFuzzer, as CC and CXX. Inputs and findings are kept in build/fuzz.
set -euo pipefail

cd "$(dirname -- "$(readlink -f -- "$0")")/.."
harnesses=("${@:2}")
[ $# -gt 1 ] || harnesses=(config profiles traces)
CC=${CC:-clang} CXX=${CXX:-clang++} cmake --preset fuzz >/dev/null
cmake --build build/fuzz --parallel "$(nproc)" --target "${harnesses[@]/#/fuzz_}"

corpus=build/fuzz/corpus
mkdir -p $corpus/{config,profiles,traces}
cp tests/samples/*.{cali,csv,json} tests/samples/advice/*.fault.json $corpus/profiles
cp tests/samples/sonde-trace-* tests/samples/*.pftrace $corpus/traces
gzip <tests/samples/sonde-trace-v1.json >$corpus/traces/gzipped
echo 'runtime-report(output="a b",metadata(k=v)),include_regions="regex(a.*),startswith(m)"' >$corpus/config/seed
sed -nE 's/^  ([a-z._-]+).*/",\1"/p' docs/profiler.md >build/fuzz/config.words
grep -ohE '"[a-z_.]+"' profiler/input/*.cpp profiler/model/names.hpp | sort -u |
  tee build/fuzz/profiles.words >build/fuzz/traces.words

for name in "${harnesses[@]}"; do
  "build/fuzz/bin/fuzz_$name" -max_total_time="${1:-300}" -timeout=10 -max_len=16384 -print_funcs=0 \
    -dict="build/fuzz/$name.words" -artifact_prefix=build/fuzz/ "$corpus/$name"
done
