# shellcheck shell=bash
# Completes xfer-tidy and runtime-verify in Bash, from what their --help says.

_xfer_tidy() {
  local program=$1 word=$2 option=$3 words='' command=()
  # Bash makes three words of --option=value.
  if [ "$option" = = ]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  elif [ "${COMP_WORDS[COMP_CWORD]}" = = ]; then
    word=
  fi
  [[ ${COMP_WORDS[1]} != @(profile|trace) ]] || command=("${COMP_WORDS[1]}")

  case ${program##*/}:$option:$word in
  *:--checks:* | *:--explain:* | *:--pattern:*)
    words=$(xfer-tidy --list-checks --checks='*' 2>/dev/null | cut -d' ' -f1)
    ;;
  xfer-tidy:--format:*) words='text json sarif github gitlab' ;;
  *:--format:*) words='text json' ;;
  *:--min-impact:*) words='low high' ;;
  *:*:-*)
    words=$("$program" "${command[@]}" --help | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*')
    ;;
  runtime-verify:*) [ "$COMP_CWORD" -ne 1 ] || [ -z "$word" ] || words='profile trace' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
}

complete -o default -F _xfer_tidy xfer-tidy runtime-verify
