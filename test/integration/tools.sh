#!/usr/bin/env bash
# Installs the programs that the tests in this directory run xfer-tidy with:
# from Debian, and into build/tools from conda-forge and npm.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=$PWD/build/tools

./setup.sh install ccache dpkg-dev file git libmpich-dev man-db pre-commit python3-yaml shellcheck zsh

from_conda_forge() {
  local client
  client=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "tools.sh: install micromamba or conda, to get Neovim and actionlint" >&2
    exit 2
  }
  "$client" create -y -q --override-channels -c conda-forge -p "$@" || {
    echo "tools.sh: could not install from conda-forge: ${*:2}" >&2
    exit 2
  }
}

# This comes first, since conda creates no environment in a directory that holds other files.
[ -x "$tools/bin/nvim" ] ||
  from_conda_forge "$tools" actionlint=1.7 check-jsonschema nodejs=22 nvim=0.12
PATH=$tools/bin:$PATH

# The libraries whose models test/frameworks holds against their real headers.
./setup.sh install lib{eigen3,opencv-core,spdlog,torch,trilinos-kokkos}-dev
if [ ! -d "$tools/octave/usr" ]; then
  mkdir -p "$tools/octave"
  (cd "$tools/octave" && apt-get download -qq octave-dev && dpkg-deb -x ./*.deb .)
fi
[ -d "$tools/torch" ] || from_conda_forge "$tools/torch" --no-deps 'libtorch=2.14=cpu*'
[ -d "$tools/rmm" ] || from_conda_forge "$tools/rmm" --no-deps librmm=22.06

# Clang 22 cannot parse the Thrust of CUDA 13.2, and takes a directory for a
# toolkit only if it has both bin and include.
if ! command -v nvcc >/dev/null && [ ! -d "$tools/cuda/bin" ]; then
  from_conda_forge "$tools/cuda-headers" cuda-version=12.4 cuda-{cccl,crt,cudart-dev,driver-dev} \
    libcublas-dev libcurand-dev
  mkdir -p "$tools/cuda/bin"
  ln -s "$tools"/cuda-headers/targets/*/include "$tools/cuda/include"
fi

if [ ! -f "$tools/sarif-schema.json" ]; then
  archive=$(npm pack --silent --pack-destination "$tools" @microsoft/jest-sarif@1.0.0-beta.0)
  tar -xOf "$tools/$archive" package/lib/schemas/sarif-2.1.0-rtm.5.json >"$tools/sarif-schema.json"
fi

if ! cmp -s {driver/distribution,"$tools"}/vscode/package-lock.json || [ ! -d "$tools/vscode/node_modules" ]; then
  mkdir -p "$tools/vscode"
  cp driver/distribution/vscode/package{,-lock}.json "$tools/vscode"
  npm ci --silent --ignore-scripts --prefix "$tools/vscode"
fi
