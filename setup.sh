#!/usr/bin/env bash
# Installs what is missing, builds, and then lints or tests. LLVM comes from the
# system's packages where it can, and else from conda-forge, which needs no root.
set -euo pipefail

root=$(cd "$(dirname "$0")" && pwd)
build=$root/build
configure_flags=()
may_be_root=true

usage() {
  cat <<'END'
usage: ./setup.sh lint [XFER-TIDY-ARGUMENTS...]   lint them, or the bundled example
       ./setup.sh test                            run all tests
       ./setup.sh build                           build both programs
       ./setup.sh linter                          build xfer-tidy alone, never with sudo
       ./setup.sh release                         build the portable tarball and wheel
       ./setup.sh install PACKAGE...              install those Debian packages

XFER_LLVM=conda takes LLVM from conda-forge even where the system has it.
END
}

say() { echo "setup.sh: $*" >&2; }

fail() {
  say "$@"
  exit 2
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "there is no sudo; run this as root, then try again: $*"
  fi
}

missing_packages() {
  local package
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      echo "$package"
  done
}

install_packages() {
  command -v dpkg-query >/dev/null ||
    fail "this is not Debian; install the equivalents of these, then run" \
      "'cmake --preset default && cmake --build build': $*"
  local missing
  mapfile -t missing < <(missing_packages "$@")
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing from Debian: ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

conda_client() {
  command -v micromamba || command -v mamba || command -v conda
}

# fetch_cuda VERSION DIRECTORY [PACKAGE...]
fetch_cuda() {
  local version=$1 prefix=$2
  shift 2
  say "installing the headers of CUDA $version from conda-forge into $prefix"
  rm -rf "$prefix"
  "$(conda_client)" create -y -q -p "$prefix" --override-channels -c conda-forge \
    "cuda-version=$version" cuda-cudart-dev cuda-crt cuda-cccl "$@" >&2 || {
    rm -rf "$prefix"
    fail "could not install CUDA $version from conda-forge"
  }
}

can_install() {
  $may_be_root && command -v apt-get >/dev/null &&
    (as_root apt-get update -qq) >/dev/null 2>&1 && apt-cache show "$@" >/dev/null 2>&1
}

toolchains=${XDG_DATA_HOME:-$HOME/.local/share}/xfer-tidy

# fetch_llvm DIRECTORY [PACKAGE...]
fetch_llvm() {
  local prefix=$1
  shift
  [ ! -e "$prefix/complete" ] || return 0
  say "installing LLVM 22 from conda-forge into $prefix"
  rm -rf "$prefix"
  "$(conda_client)" create -y -q -p "$prefix" --override-channels -c conda-forge \
    {clangdev,clangxx,lld,llvmdev}=22.1 cli11 cmake help2man libxml2-devel \
    llvm-openmp ninja nlohmann_json zlib zstd "$@" >&2 ||
    fail "could not install LLVM 22 from conda-forge"
  touch "$prefix/complete"
}

# It lies outside the build tree, since installed programs go on using it.
use_conda_llvm() {
  local prefix=$toolchains/llvm-22
  [ -e "$prefix/complete" ] || conda_client >/dev/null ||
    fail "install those packages; or install micromamba or conda, to get LLVM" \
      "from conda-forge without root. Then run this again."
  fetch_llvm "$prefix" gmock gtest lit
  mkdir -p "$build"
  touch "$build/uses-conda"
  PATH=$prefix/bin:$prefix/libexec/llvm:$PATH
  # The version of its C++ library is not ours to choose, nor are its warnings.
  configure_flags+=("-DCMAKE_PREFIX_PATH=$prefix" -DXFER_WERROR=OFF)
}

# ensure_toolchain DEBIAN-PACKAGE...: a build keeps the LLVM that it began with.
ensure_toolchain() {
  local missing
  if [ "${XFER_LLVM-}" != conda ] && [ ! -e "$build/uses-conda" ]; then
    mapfile -t missing < <(missing_packages "$@")
    [ ${#missing[@]} -gt 0 ] || return 0
    if can_install "${missing[@]}"; then
      install_packages "${missing[@]}"
      return
    fi
    say "these Debian packages are missing: ${missing[*]}"
  fi
  [ -e "$build/uses-conda" ] || [ ! -f "$build/build.ninja" ] ||
    fail "$build was set up with the system's LLVM; remove it to use conda-forge's"
  use_conda_llvm
}

build_targets() {
  [ -f "$build/build.ninja" ] ||
    (cd "$root" && cmake --preset default "${configure_flags[@]}" >&2)
  cmake --build "$build" --target "$@" >&2
}

# xfer-tidy looks for the toolkit, so that there is one way to find it.
ensure_toolkit() {
  local complaint
  echo >"$build/probe.c"
  complaint=$("$build/bin/xfer-tidy" --no-cache "$build/probe.c" -- 2>&1) && return
  [[ $complaint == *"no CUDA toolkit found"* ]] || fail "$complaint"
  if conda_client >/dev/null; then
    fetch_cuda 13.2 "$build/cuda" cuda-driver-dev libcublas-dev
  else
    fail "CUDA's headers are missing, and Debian's main archive has neither them" \
      "nor a conda client. Set CUDA_PATH to a toolkit, or put micromamba, mamba" \
      "or conda on the PATH to get them from conda-forge. Then run this again."
  fi
}

linter_packages=(cmake ninja-build g++ clang-22 lld-22 libclang-22-dev
  libclang-cpp22-dev libomp-22-dev llvm-22-dev)
build_packages=("${linter_packages[@]}" help2man libcli11-dev libgmock-dev
  libgtest-dev llvm-22-tools nlohmann-json3-dev python3)
test_packages=(bear binutils chromium clang-tidy-22 git libclang-rt-22-dev make)

case ${1-} in
lint)
  shift
  ensure_toolchain "${build_packages[@]}"
  build_targets xfer-tidy
  ensure_toolkit
  [ $# -gt 0 ] || set -- --exit-zero "$root/docs/examples" --
  exec "$build/bin/xfer-tidy" "$@"
  ;;
test)
  ensure_toolchain "${build_packages[@]}" "${test_packages[@]}"
  # Packages for the tests may have come after the build was set up.
  [ ! -f "$build/build.ninja" ] || cmake "$build" >/dev/null
  build_targets all
  ensure_toolkit
  if [ ! -d "$build/cuda-12" ]; then
    if conda_client >/dev/null; then
      fetch_cuda 12.4 "$build/cuda-12"
    else
      say "without micromamba or conda, the tests on CUDA 12's headers are skipped"
    fi
  fi
  ctest --test-dir "$build" --output-on-failure
  ;;
build)
  ensure_toolchain "${build_packages[@]}"
  build_targets installable
  ;;
linter)
  may_be_root=false
  configure_flags+=(-DXFER_BUILD_VERIFY=OFF -DXFER_BUILD_TESTS=OFF)
  ensure_toolchain "${linter_packages[@]}"
  build_targets xfer-tidy
  ensure_toolkit
  ;;
release)
  conda_client >/dev/null ||
    fail "a release is built with conda-forge's tools; install micromamba or conda"
  prefix=$toolchains/release-llvm-22
  fetch_llvm "$prefix" "sysroot_linux-64=2.28" wheel zstd-static cuda-version=13.2 \
    cuda-{crt,cudart-dev,cupti-dev,driver-dev}
  exec "$root/driver/distribution/release/build.sh" "$prefix" "$build/release"
  ;;
install)
  shift
  install_packages "$@"
  ;;
-h | --help) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
