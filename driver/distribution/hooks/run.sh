#!/usr/bin/env bash
# Runs the xfer-tidy of this clone, and builds it the first time. It is the
# entry point of the pre-commit hook and of the GitHub action.
set -euo pipefail

root=$(cd "$(dirname "$0")/../../.." && pwd)
linter=$root/build/bin/xfer-tidy

is_ready() { [ -e "$root/build/ready" ] && "$linter" --version >/dev/null 2>&1; }

if ! is_ready; then
  mkdir -p "$root/build"
  (
    # Commits in two repositories may share this clone.
    flock 9
    is_ready && exit
    echo "xfer-tidy: building in $root; this happens once" >&2
    "$root/setup.sh" linter 9>&-
    touch "$root/build/ready"
  ) 9>"$root/build/lock"
fi

# pre-commit puts nothing between the options and a file named `-a.cu`.
arguments=()
for word; do
  [[ $word == -* && -f ./$word ]] && word=./$word
  arguments+=("$word")
done
exec "$linter" "${arguments[@]}"
