# For a tag such as v0.1.0: builds the portable tarball and wheel, runs both in a
# bare root, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          echo "$CONDA/bin" >>"$GITHUB_PATH"
          PATH=$CONDA/bin:$PATH ./setup.sh release
      - name: Run in a bare root
        run: |
          conda create -y -q -p build/cuda --override-channels -c conda-forge \
            cuda-version=13.2 cuda-cccl cuda-crt cuda-cudart-dev cuda-driver-dev
          driver/distribution/release/check.sh build/cuda/targets/x86_64-linux
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes build/release/dist/*
