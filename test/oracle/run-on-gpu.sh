#!/usr/bin/env bash
# Builds and runs the programs that `oracle pack` put beside this script. It needs nvcc and a GPU,
# and prints what `oracle compare` reads.
set -euo pipefail
cd "$(dirname "$0")"

build() {
  nvcc -std=c++17 -w -arch=native -Xcompiler -fopenmp -I. "$1"/*.cu vendor.o -o "$1/program" >&2
}

run() {
  local status=0 output
  output=$(timeout -s KILL 20 "$1/program" "${@:2}") || status=$?
  # Under a lock, so that the records of two runs do not mix.
  printf '=== %s %s\n%s\n' "$status" "$*" "$output" >"$1/$$.result"
  flock runs.txt cat "$1/$$.result"
}

export -f build run
nvcc -std=c++17 -c vendor.cpp
cut -d' ' -f1 runs.txt | uniq | xargs -P "$(nproc)" -n 1 bash -c 'build "$@" || true' build
# The probes tell waiting from not waiting by time, so they have the GPU to themselves.
grep '^behaviour' runs.txt | xargs -L 1 bash -c 'run "$@"' run
grep -v '^behaviour' runs.txt | xargs -r -P 8 -L 1 bash -c 'run "$@"' run
