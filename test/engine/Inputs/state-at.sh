#!/bin/sh
# state-at.sh FILE MARK: checks the state at the line that ends in `// at MARK`.
line=$(grep -n "// at $2\$" "$1" | cut -d: -f1)
xfer-tidy "--dump-state=$1:$line" "$1" -- | FileCheck "$1" "--check-prefix=$2"
