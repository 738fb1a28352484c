# shellcheck shell=bash
# Completes the commands, options, keys and examples of tonks, which it asks for them.

_tonks() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} choices
  if ((COMP_CWORD == 1)); then
    choices="run sweep check devices examples keys --help --version"
  elif [[ $before == --device ]]; then
    choices="auto cpu gpu"
  elif [[ $word == -* && $command =~ ^(run|sweep|check|keys)$ ]]; then
    choices=$("$1" "$command" --help | grep -oE '^ +(-h \[ )?--[a-z-]+' | grep -oE -- '--.*')
  elif [[ $before == --set || $before == --vary || $command == keys ]]; then
    choices=$("$1" keys | grep -oE '^[a-z]+\.[A-Za-z_.]+')
  elif [[ $command == examples ]]; then
    choices=$("$1" examples 2>/dev/null | cut -d' ' -f1)
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}
complete -o default -F _tonks tonks
