# Bash completion for sold. The flags come from its help.
_sold() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}
  if [[ $word == = ]]; then word=; elif [[ $flag == = ]]; then flag=${COMP_WORDS[COMP_CWORD - 2]}; fi
  case $flag in
    --export) mapfile -t COMPREPLY < <(compgen -W 'all root' -- "$word") ;;
    --gconv) mapfile -t COMPREPLY < <(compgen -W 'all none' -- "$word") ;;
    -L | --*-path | --*-dir | --sysroot) mapfile -t COMPREPLY < <(compgen -d -- "$word") ;;
    *)
      COMPREPLY=()
      [[ $word == -* ]] || return 0
      mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oE -- '--[A-Za-z_-]+' | sort -u)" -- "$word")
      ;;
  esac
}
complete -o default -o filenames -F _sold sold
