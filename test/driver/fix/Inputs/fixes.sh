#!/bin/sh
# fixes.sh TEST DIRECTORY OPTION...: fixes a copy of TEST, which must then match
# the test's CHECK lines, lint clean and compile.
set -eu
test=$1 directory=$2
shift 2
rm -rf "$directory"
mkdir -p "$directory"
cd "$directory"
cp "$(dirname "$0")/check.h" .
sed -E 's,// (RUN|CHECK[A-Z-]*):.*,,' "$test" | tee original.cu > fixed.cu
xfer-tidy --exit-zero --fix "$@" fixed.cu -- -std=c++17
FileCheck --match-full-lines "$test" < fixed.cu
# The inputs have waits and copies that serve nothing but the test.
xfer-tidy --checks=-xfer-needless-wait,-xfer-redundant-copy fixed.cu -- -std=c++17
nvcc -std=c++17 -Xcompiler -fopenmp -c fixed.cu
