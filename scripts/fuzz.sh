#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS [HARNESS...]]
# Fuzzes the readers of configurations, GPU code, profiles, surveys and traces, for 300 seconds each.
# It needs a Clang with libFuzzer, as CC and CXX. Inputs and findings are kept in build/fuzz.
set -euo pipefail

cd "$(dirname -- "$(readlink -f -- "$0")")/.."
harnesses=("${@:2}")
[ $# -gt 1 ] || harnesses=(config cubins profiles surveys traces)
CC=${CC:-clang} CXX=${CXX:-clang++} cmake --preset fuzz >/dev/null
cmake --build build/fuzz --parallel "$(nproc)" --target "${harnesses[@]/#/fuzz_}"

corpus=build/fuzz/corpus
mkdir -p $corpus/{config,cubins,profiles,surveys,traces}
cp tests/samples/*.{cali,csv,json} tests/samples/advice/*.fault.json tests/samples/kernels/t*.json $corpus/profiles
cp tests/samples/sonde-trace-* tests/samples/*.pftrace $corpus/traces
gzip <tests/samples/sonde-trace-v1.json >$corpus/traces/gzipped
echo 'runtime-report(output="a b",metadata(k=v)),include_regions="regex(a.*),startswith(m)"' >$corpus/config/seed
cp tests/samples/*.segy $corpus/surveys
printf '# a line\nx (km),"y",depth [ft]\n0.1,20,30\n' >$corpus/surveys/places
printf 'time (s);amplitude\r\n0;1,5\r\n0,004;-2e-1\r\n' >$corpus/surveys/wavelet
if command -v nvcc >/dev/null; then
  nvcc -cubin -lineinfo -arch=sm_90 -Iprofiler/include docs/tutorial/exercises/10.cu -o $corpus/cubins/seed
fi
grep -ohE '"[a-z]+"' miniapps/acoustic/input/{units.hpp,survey_files.cpp} | sort -u >build/fuzz/surveys.words
grep -ohE '"\.[a-z_.]+"' profiler/sources/cuda/cubin.hpp >build/fuzz/cubins.words
sed -nE 's/^  ([a-z._-]+).*/",\1"/p' docs/profiler.md >build/fuzz/config.words
grep -ohE '"[a-z_.]+"' profiler/input/*.cpp profiler/model/names.hpp | sort -u |
  tee build/fuzz/profiles.words >build/fuzz/traces.words

for name in "${harnesses[@]}"; do
  "build/fuzz/bin/fuzz_$name" -max_total_time="${1:-300}" -timeout=10 -max_len=16384 -print_funcs=0 \
    -dict="build/fuzz/$name.words" -artifact_prefix=build/fuzz/ "$corpus/$name"
done
