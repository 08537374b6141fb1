# shellcheck shell=bash
# Completion of `sonde` for bash. It asks the command itself, so it knows whatever that does.

_sonde() {
  local program=${1/#\~/$HOME} word=$2 before=$3 command=${COMP_WORDS[1]} words index
  COMPREPLY=()
  # Bash makes a word of each '=', so look at the line to see whether this is a configuration.
  local line=${COMP_LINE:0:COMP_POINT} config='[[:space:]](-P +|--profile[= ] *)[^[:space:]]*$'
  local has_own_options=1
  if [ "$command" = run ]; then # what follows '--' is the measured program's
    for ((index = 2; index < COMP_CWORD; index++)); do
      [ "${COMP_WORDS[index]}" != -- ] || has_own_options=
    done
  fi

  if [ "$COMP_CWORD" = 1 ]; then
    words="$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p') --help --version"
  elif [ -n "$has_own_options" ] && [[ $line =~ $config ]]; then
    local last=${word##*[,(]} typed=${BASH_REMATCH[0]#*"${BASH_REMATCH[1]}"}
    [[ ${typed##*[,(]} != *=* ]] || return 0 # a value, most often a path
    # Recipes and their options; one that takes a value ends in '='.
    words=$("$program" run -P help 2>/dev/null | sed -nE '/^Recipes/,$ s/^  ([a-z][a-z0-9._-]*=?).*/\1/p')
    mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$words" -- "$last")
    compopt -o nospace 2>/dev/null
    return 0
  elif [ "$command" = convert ] && [[ $line =~ [[:space:]](-t\ +|--to[=\ ]\ *)[a-z-]*$ ]]; then
    words=$("$program" convert --help 2>/dev/null | tr '\n' ' ' | sed -E 's/.*--to FORMAT([^;]*);.*/\1/; s/,| or / /g')
  elif [ -n "$has_own_options" ] && [[ $word == -* ]]; then
    words=$("$program" "$command" --help 2>/dev/null | grep '^ *-' | grep -oE '[ ,]--?[A-Za-z][a-z-]*' | cut -c2-)
  elif [ "$command" = run ] && [ "$before" = -- ] && [[ $word != */* ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
    return 0
  else
    return 0 # bash then offers files
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _sonde sonde
