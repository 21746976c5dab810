"""Checks, at installation, that an image is consistent under a new secret for its hashes."""

import gc
import sys
from types import CodeType


def _reachable() -> list[object]:
    found = {id(each): each for each in gc.get_objects()}
    pending = list(found.values())
    while pending:
        holder = pending.pop()
        parts = gc.get_referents(holder)
        if isinstance(holder, dict):
            parts += holder.keys()
        if isinstance(holder, CodeType):
            parts += (holder.co_consts, holder.co_names)
        for part in parts:
            if id(part) not in found:
                found[id(part)] = part
                pending.append(part)
    return list(found.values())


def _is_consistent(value: object) -> bool:
    if type(value) is str:
        copy = value.encode("utf-8", "surrogatepass").decode("utf-8", "surrogatepass")
        return hash(value) == hash(copy) and sys.intern(copy) is sys.intern(value)
    if type(value) is bytes:
        return hash(value) == hash(bytes(bytearray(value)))
    if isinstance(value, dict | set | frozenset):
        return all(key in value for key in list(value))
    if type(value) is tuple:
        try:
            return hash(value) == hash((*value,))
        except TypeError:
            pass
    return True


for _value in _reachable():
    if not _is_consistent(_value):
        raise SystemExit(f"a stale hash is left in {_value!r:.200}")
