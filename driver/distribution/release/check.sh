#!/usr/bin/env bash
# check.sh CUDA-ROOT: runs what `./setup.sh release` built in a root that has
# glibc 2.28 and no LLVM. It mounts the toolkit, and the headers of the C and C++
# libraries, which any machine with nvcc has. It needs user namespaces.
set -euo pipefail

cuda=$(realpath "$1/include")
root=$(cd "$(dirname "$0")/../../.." && pwd)
dist=$root/build/release/dist
toolchain=${XDG_DATA_HOME:-$HOME/.local/share}/xfer-tidy/release-llvm-22
bare=$(mktemp -d)
trap 'rm -rf "$bare"' EXIT

mkdir -p "$bare"/{cuda/include,lib64,proc,tarball,tmp,usr/include,usr/lib/gcc}
cp -L "$toolchain"/*/sysroot/lib64/{ld-linux-x86-64.so.2,lib{c,m}.so.6,libdl.so.2,libpthread.so.0,librt.so.1} \
  "$bare/lib64"
cp -r "$root/docs/examples" "$bare/examples"
tar -C "$bare/tarball" --strip-components=1 -xzf "$dist"/*.tar.gz
"$toolchain/bin/python" -m pip install --quiet --no-index --prefix "$bare/wheel" "$dist"/*.whl

in_bare_root() {
  # shellcheck disable=SC2016
  unshare --map-root-user --mount bash -ec '
    mount --bind "$1" "$0/cuda/include"
    for path in /proc /usr/include /usr/lib/gcc; do mount --rbind "$path" "$0$path"; done
    exec env -i HOME=/tmp "$(command -v chroot)" "$0" "${@:2}"' "$bare" "$cuda" "$@"
}

for form in tarball wheel; do
  in_bare_root "/$form/bin/runtime-verify" --version
  test -f "$bare/$form/lib/xfer-tidy/libxfer-trace.so"
  status=0
  in_bare_root "/$form/bin/xfer-tidy" --cuda-path=/cuda /examples -- >"$bare/out" || status=$?
  test "$status" = 1
  grep -c 'warning: .*\[xfer-' "$bare/out"
  echo "the $form works"
done
