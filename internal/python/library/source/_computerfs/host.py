"""The line to the Go side. emscripten/request.go describes it."""

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from os import PathLike
    from typing import Any

    type Path = str | bytes | PathLike[str] | PathLike[bytes]

HINT = "the Linux backend (--backend linux) has them, where it is offered"

_DESCRIPTOR = 1 << 20
_read = posix.read
_write = posix.write


def encode(value: int | Path) -> bytes:
    """Return a number or a path as a field of a request."""
    if isinstance(value, int):
        return b"%d" % value
    name = posix.fspath(value)
    if isinstance(name, str):
        name = name.encode(sys.getfilesystemencoding(), "surrogateescape")
    if b"\0" in name:
        raise ValueError("embedded null byte")
    return name


def request(name: str, *fields: int | Path, about: tuple[object, ...] = ()) -> list[int]:
    """Make a request. An OSError names the one or two paths that it is about."""
    try:
        _write(_DESCRIPTOR, b"\0".join([encode(field) for field in (name, *fields)]))
    except OSError as error:
        for attribute, path in zip(("filename", "filename2"), about, strict=False):
            setattr(error, attribute, path)
        raise error.with_traceback(None) from None
    return [int(number) for number in _read(_DESCRIPTOR, 4096).split()]


def provide(module: object, *functions: Callable[..., Any]) -> None:
    """Put functions in a built-in module, under their own names."""
    for function in functions:
        function.__module__ = vars(module)["__name__"]
        setattr(module, function.__name__, function)
