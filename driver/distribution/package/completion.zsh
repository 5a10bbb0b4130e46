#compdef xfer-tidy runtime-verify
# Completes both programs in Zsh, from what their --help says.

local checks='{compadd $(xfer-tidy --list-checks --checks="*" | cut -d" " -f1)}'

_arguments '*:file:_files' -- \
  '*=FILE*:file:_files' \
  '*=DIR*:directory:_files -/' \
  '*=FORMAT*:format:(text json sarif github gitlab)' \
  '*=LEVEL*:impact:(low high)' \
  "*=(CHECK|GLOBS)*:check:$checks"
