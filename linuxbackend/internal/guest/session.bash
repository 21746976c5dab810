# This is read before a script that runs in a session. It has bash report, as it exits, its
# directory, its umask, its variables and its functions. Each ends with a NUL.
# It starts no process, and calls nothing that a script's function could stand in for.
__computerfs_save() {
  __computerfs_status=$?
  builtin set +euvx
  builtin trap - ERR DEBUG RETURN
  builtin unset -f __computerfs_save
  {
    builtin printf '%s\0' "${PWD-}"
    builtin umask -p
    builtin printf '\0'
    builtin declare -p
    builtin printf '\0'
    builtin declare -f
    builtin printf '\0'
  } >| "$__computerfs_report"
  builtin return "$__computerfs_status"
}
builtin trap '{ [[ ${__computerfs_status+saved} ]] || __computerfs_save; } 2>/dev/null' EXIT
