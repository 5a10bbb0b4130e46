#!/usr/bin/env bash
# Takes the figures for runtime-verify's pages of the manual. Needs a GPU, and
# nvcc, xfer-tidy and runtime-verify on PATH.
#
#   test/runtime-verify/measure.sh DIRECTORY
set -euo pipefail

mkdir -p "${1:?usage: measure.sh DIRECTORY}"
out=$(realpath "$1")
cd "$(dirname "$0")/../.."
TIMEFORMAT='(took %1R s)'

build() {
  nvcc -O2 -g -arch=native -I. -Xcompiler "-fopenmp,-fdebug-prefix-map=$PWD=." "$@"
}
verify() { time runtime-verify --exit-zero "$@"; }

example=docs/examples/frames.cu
findings=$out/frames-findings.json
cp "$example" "$out/fixed.cu"
xfer-tidy --exit-zero --format=json "$example" -- >"$findings"
xfer-tidy --exit-zero --fix --unsafe-fixes "$out/fixed.cu" -- >/dev/null
build "$example" -o "$out/frames"
build "$out/fixed.cu" -o "$out/fixed"
build test/runtime-verify/programs/overhead.cu -lcuda -o "$out/overhead"

echo "== The example before and after its fixes"
for _ in 1 2 3; do
  "$out/frames"
  "$out/fixed"
done

echo "== Its trace"
verify trace "$findings" --save "$out/frames-trace.json" --html "$out/trace.html" \
  -- "$out/frames"

echo "== Its findings, three times in a row"
for _ in 1 2 3; do
  verify "$findings"
done

echo "== Its slowest finding alone"
verify --pattern xfer-register-untouched --bytes 512MiB

echo "== Races"
race() {
  verify --pattern xfer-stream-race --budget 6 --first "$1" --first-stream "$2" \
    --second "$3" --second-stream "$4"
}
race upload-pageable legacy kernel non-blocking
race memset legacy kernel non-blocking
race device-copy legacy kernel non-blocking
race upload-pinned blocking kernel blocking
race kernel non-blocking download legacy
race kernel blocking free blocking
race memset legacy kernel blocking

echo "== Calls without and with tracing, ten million of the last kind"
"$out/overhead"
verify trace "$findings" --no-projection -- "$out/overhead" 10000000

echo "== The profile"
verify profile -o "$out/machine.json" --html "$out/machine.html"
