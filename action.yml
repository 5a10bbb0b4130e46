name: xfer-tidy
description: Finds slow and wrong CUDA transfers, annotates them and lists them in the step's summary

inputs:
  arguments:
    description: What xfer-tidy is given after --format=github; quotes group words
    default: -p build

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source of xfer-tidy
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
      uses: actions/cache/restore@v4
      with:
        key: xfer-tidy-${{ runner.arch }}-${{ steps.source.outputs.digest }}
        path: |
          ${{ steps.source.outputs.root }}/build
          ~/.local/share/xfer-tidy

    - name: Build xfer-tidy
      shell: bash
      run: '"$GITHUB_ACTION_PATH/driver/distribution/hooks/run.sh" --version'

    - if: steps.restore.outputs.cache-hit != 'true'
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
      # xargs reads quotes and, unlike the shell, runs nothing that it reads.
      run: |
        words=$(xargs -r printf '%s\n' <<<"$ARGUMENTS")
        mapfile -t arguments < <(printf %s "$words")
        "$GITHUB_ACTION_PATH/driver/distribution/hooks/run.sh" --format=github "${arguments[@]}"
