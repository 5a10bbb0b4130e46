name: xfer-tidy
description: Finds slow and wrong CUDA transfers, annotates them and lists them in the step's summary

inputs:
  arguments:
    description: What xfer-tidy is given after --format=github; quotes group words
    default: -p build
  tarball:
    description: The path of a portable release to run, in place of a build from source
    default: ""

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source of xfer-tidy
      if: inputs.tarball == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$({
          pwd
          cat /etc/os-release
          find CMake* setup.sh checks driver docs/checks -type f -exec sha256sum {} + | sort
        } | sha256sum)
        echo "root=$PWD" >>"$GITHUB_OUTPUT"
        echo "digest=${digest%% *}" >>"$GITHUB_OUTPUT"

    # Saved by a step of its own, since findings fail the job.
    - id: restore
      if: inputs.tarball == ''
      uses: actions/cache/restore@v4
      with:
        key: xfer-tidy-${{ runner.arch }}-${{ steps.source.outputs.digest }}
        path: |
          ${{ steps.source.outputs.root }}/build
          ~/.local/share/xfer-tidy

    - name: Build xfer-tidy
      if: inputs.tarball == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/driver/distribution/hooks/run.sh" --version'

    - if: inputs.tarball == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.restore.outputs.cache-primary-key }}
        path: |
          ${{ steps.source.outputs.root }}/build
          ~/.local/share/xfer-tidy

    - name: Lint
      shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        TARBALL: ${{ inputs.tarball }}
      # xargs reads quotes and, unlike the shell, runs nothing that it reads.
      run: |
        words=$(xargs -r printf '%s\n' <<<"$ARGUMENTS")
        mapfile -t arguments < <(printf %s "$words")
        linter=$GITHUB_ACTION_PATH/driver/distribution/hooks/run.sh
        if [ -n "$TARBALL" ]; then
          unpacked=$(mktemp -d -p "$RUNNER_TEMP")
          tar -C "$unpacked" --strip-components=1 -xzf "$TARBALL"
          linter=$unpacked/bin/xfer-tidy
        fi
        "$linter" --format=github "${arguments[@]}"
