"""Makes what only native programs can do fail with a line that says where it can be done."""

import _thread
import errno
import posix
import sys

from .host import HINT, provide

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn


def lack(things: str) -> str:
    return f"the embedded Python has no {things}; {HINT}"


def start_new_thread(*args: object, **keywords: object) -> NoReturn:
    """Fail, as there are no threads."""
    raise RuntimeError("can't start new thread: " + lack("threads"))


def fork(*args: object) -> NoReturn:
    """Fail, as a process cannot be copied."""
    raise OSError(errno.ENOSYS, lack("forks"))


class ExtensionFinder:
    """Comes last, and explains a module that is there only as native code."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        prefix = name.rpartition(".")[2] + "."
        for directory in sys.path if path is None else path:
            # The directory's own finder has just listed it.
            for file in getattr(sys.path_importer_cache.get(directory or _here()), "_path_cache", ()):
                if file.startswith(prefix) and file.endswith(".so"):
                    raise ModuleNotFoundError(f"cannot import {name!r}: {lack('C extensions')}", name=name)


def _here() -> str:
    try:
        return posix.getcwd()
    except OSError:
        return ""


def adapt() -> None:
    provide(_thread, start_new_thread)
    vars(_thread).update(start_new=start_new_thread, start_joinable_thread=start_new_thread)
    provide(posix, fork)
    sys.meta_path.append(ExtensionFinder)
