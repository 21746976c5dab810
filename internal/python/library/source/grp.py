"""The group database, which has the shell's one group."""

from collections import namedtuple

struct_group = namedtuple("struct_group", "gr_name gr_passwd gr_gid gr_mem")

_ROOT = struct_group("root", "x", 0, [])


def getgrgid(id: int) -> struct_group:
    if id != _ROOT.gr_gid:
        raise KeyError(f"getgrgid(): gid not found: {id}")
    return _ROOT


def getgrnam(name: str) -> struct_group:
    if name != _ROOT.gr_name:
        raise KeyError(f"getgrnam(): name not found: {name!r}")
    return _ROOT


def getgrall() -> list[struct_group]:
    return [_ROOT]
