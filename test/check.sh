#!/usr/bin/env bash
# check.sh CHECKS FILE [FLAGS...]: prints each place that xfer-tidy finds. It
# fails unless there is one, and clang-tidy, where lit found one, gives the very
# same warnings as xfer-tidy.
set -uo pipefail
here=$(dirname "$0") checks="--checks=-*,$1" file=$2
shift 2

sh "$here/exits.sh" 1 xfer-tidy --each-place "$checks" "$file" -- "$@" || exit
[ -n "${XFER_TIDY_MODULE-}" ] || exit 0
ours=$(xfer-tidy "$checks" "$file" -- "$@")

# The two name files from different directories, trim snippets differently, and
# order the warnings of one place differently.
headings() { sed -nE 's,^([^ ]*/)?([^ /]+:[0-9]+:[0-9]+: |error: ),\2,p' | sort; }
sh "$here/clang-tidy.sh" --config='{}' "$checks" "$file" -- --cuda-host-only "$@" |
  headings | diff -u --label xfer-tidy --label clang-tidy <(headings <<<"$ours") - >&2
