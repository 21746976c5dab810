# This is read before a script that runs in a session. It has bash report, as it exits, its
# directory and a script that brings back its umask, variables and functions. Each ends with a NUL.
# It starts no process, and calls nothing that a script's function could stand in for.
__computerfs_save() {
  __computerfs_status=$?
  builtin set +euvx
  builtin trap - ERR DEBUG RETURN
  builtin unset -f __computerfs_save
  __computerfs_names=()
  for __computerfs_name in "${!_@}" \
    "${!A@}" "${!B@}" "${!C@}" "${!D@}" "${!E@}" "${!F@}" "${!G@}" "${!H@}" "${!I@}" "${!J@}" "${!K@}" "${!L@}" "${!M@}" \
    "${!N@}" "${!O@}" "${!P@}" "${!Q@}" "${!R@}" "${!S@}" "${!T@}" "${!U@}" "${!V@}" "${!W@}" "${!X@}" "${!Y@}" "${!Z@}" \
    "${!a@}" "${!b@}" "${!c@}" "${!d@}" "${!e@}" "${!f@}" "${!g@}" "${!h@}" "${!i@}" "${!j@}" "${!k@}" "${!l@}" "${!m@}" \
    "${!n@}" "${!o@}" "${!p@}" "${!q@}" "${!r@}" "${!s@}" "${!t@}" "${!u@}" "${!v@}" "${!w@}" "${!x@}" "${!y@}" "${!z@}"
  do
    case $__computerfs_name in
      BASH_ENV) ;;
      _ | __computerfs_* | BASH | BASHOPTS | BASHPID | BASH_* | COMP_WORDBREAKS | COPROC* | DIRSTACK | EPOCH*) continue ;;
      EUID | FUNCNAME | GROUPS | HISTCMD | IFS | LINENO | OPTERR | OPTIND | PIPESTATUS | PPID | PWD) continue ;;
      RANDOM | SECONDS | SHELLOPTS | SHLVL | SRANDOM | UID) continue ;;
    esac
    __computerfs_names+=("$__computerfs_name")
  done
  {
    builtin printf '%s\0' "${PWD-}"
    builtin umask -p
    builtin declare -p -- "${__computerfs_names[@]}"
    builtin declare -f
    builtin printf '\0'
  } >| "$__computerfs_report"
  builtin return "$__computerfs_status"
}
builtin trap '{ [[ ${__computerfs_status+saved} ]] || __computerfs_save; } 2>/dev/null' EXIT
