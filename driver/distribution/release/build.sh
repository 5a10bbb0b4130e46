#!/usr/bin/env bash
# build.sh TOOLCHAIN DIRECTORY: builds the portable tarball and wheel into
# DIRECTORY/dist. `./setup.sh release` provides the toolchain, whose C library
# is the oldest that the programs run on.
set -euo pipefail

toolchain=$1 out=$2
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
PATH=$toolchain/bin:$PATH

cmake -S "$root" -B "$out" -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
  "-DCMAKE_PREFIX_PATH=$toolchain" -DCMAKE_INSTALL_LIBDIR=lib \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
  -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON \
  "-DXFER_CUPTI_INCLUDE_DIR=$toolchain/targets/x86_64-linux/include" \
  -DXFER_PORTABLE=ON -DXFER_BUILD_TESTS=OFF >&2
cmake --build "$out" --target installable >&2

version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$out/CMakeCache.txt")
name=xfer-tidy-$version-linux-x86_64
rm -rf "$out/stage" "$out/dist"
mkdir -p "$out/dist"
cmake --install "$out" --strip --prefix "$out/stage/$name" >/dev/null
cp "$here/NOTICE" "$out/stage/$name/share/doc/xfer-tidy"
tar -C "$out/stage" --owner=0 --group=0 --sort=name -czf "$out/dist/$name.tar.gz" "$name"

# An installer puts `scripts` into the environment's bin, and `data` beside it.
wheel=$out/stage/wheel
data=$wheel/xfer_tidy-$version.data
info=$wheel/xfer_tidy-$version.dist-info
mkdir -p "$data/data" "$info"
cp -a "$out/stage/$name/bin" "$data/scripts"
cp -a "$out/stage/$name"/{lib,share} "$data/data"
cat >"$info/METADATA" <<END
Metadata-Version: 2.1
Name: xfer-tidy
Version: $version
Summary: Finds slow and wrong CUDA transfers in source code
END
cat >"$info/WHEEL" <<END
Wheel-Version: 1.0
Generator: xfer-tidy
Root-Is-Purelib: false
Tag: py3-none-manylinux_2_28_x86_64
END
wheel pack "$wheel" --dest-dir "$out/dist" >&2
ls "$out"/dist/*
