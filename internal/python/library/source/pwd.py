"""The user database, which has the shell's one user."""

from collections import namedtuple

struct_passwd = namedtuple("struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell")

_ROOT = struct_passwd("root", "x", 0, 0, "root", "/home/agent", "/bin/bash")


def getpwuid(uid: int, /) -> struct_passwd:
    if uid != _ROOT.pw_uid:
        raise KeyError(f"getpwuid(): uid not found: {uid}")
    return _ROOT


def getpwnam(name: str, /) -> struct_passwd:
    if name != _ROOT.pw_name:
        raise KeyError(f"getpwnam(): name not found: {name!r}")
    return _ROOT


def getpwall() -> list[struct_passwd]:
    return [_ROOT]
