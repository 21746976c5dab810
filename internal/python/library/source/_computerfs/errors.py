"""Gives errors Linux's numbers. emscripten/errors.go translates those that C code raises."""

import errno
import gc

from .host import request

# The rare errors that are not translated are moved out of the way of those that are.
_UNTRANSLATED = 1000


def adapt() -> None:
    numbers = request("errors")
    linux = dict(zip(numbers[::2], numbers[1::2], strict=True))

    def renumber(table: dict[int, object]) -> None:
        entries = {linux.get(number, number + _UNTRANSLATED): value for number, value in table.items()}
        table.clear()
        table.update(entries)

    # OSError picks its subclass from a dictionary that has no name.
    for holder in gc.get_referrers(ProcessLookupError):
        if isinstance(holder, dict) and holder.get(errno.ESRCH) is ProcessLookupError:
            renumber(holder)
    constants = vars(errno)
    renumber(constants["errorcode"])
    for name, number in constants.items():
        if name.startswith("E"):
            constants[name] = linux.get(number, number + _UNTRANSLATED)
