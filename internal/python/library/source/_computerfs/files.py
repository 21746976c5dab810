"""The calls on files that this build of CPython leaves out, or answers with a stub."""

import fcntl
import posix
import time

from .host import provide, request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import FileDescriptorLike

    from .host import Path

_WORKING_DIRECTORY = -100
_NO_FOLLOW = 0x100
_EMPTY_PATH = 0x1000
_FIFO = 0o010000
_BILLION = 1_000_000_000


def _base(dir_fd: int | None) -> int:
    return _WORKING_DIRECTORY if dir_fd is None else dir_fd


def link(
    src: Path,
    dst: Path,
    *,
    src_dir_fd: int | None = None,
    dst_dir_fd: int | None = None,
    follow_symlinks: bool = False,
) -> None:
    """Create a hard link to a file."""
    paths = (posix.fspath(src), posix.fspath(dst))
    flags = 0 if follow_symlinks else _NO_FOLLOW
    request("link", _base(src_dir_fd), src, _base(dst_dir_fd), dst, flags, about=paths)


def mkfifo(path: Path, mode: int = 0o666, *, dir_fd: int | None = None) -> None:
    """Create a named pipe."""
    request("mknod", _base(dir_fd), path, _FIFO | mode & 0o7777)


def lchown(path: Path, uid: int, gid: int) -> None:
    """Change the owner and group of a path, without following a symbolic link."""
    posix.chown(path, uid, gid, follow_symlinks=False)


def utime(
    path: Path | int,
    times: tuple[float, float] | None = None,
    *,
    ns: tuple[int, int] | None = None,
    dir_fd: int | None = None,
    follow_symlinks: bool = True,
) -> None:
    """Set the access and modified time of path."""
    if times is not None and ns is not None:
        raise ValueError("utime: you may specify either 'times' or 'ns' but not both")
    if times is not None:
        if not isinstance(times, tuple) or len(times) != 2:
            raise TypeError("utime: 'times' must be either a tuple of two ints or None")
        accessed, modified = (int(each // 1) * _BILLION + int(each % 1 * _BILLION) for each in times)
    else:
        accessed, modified = ns or (time.time_ns(),) * 2
    moments = (*divmod(accessed, _BILLION), *divmod(modified, _BILLION))
    if isinstance(path, int):
        request("utime", path, "", _EMPTY_PATH, *moments)
    else:
        flags = 0 if follow_symlinks else _NO_FOLLOW
        request("utime", _base(dir_fd), path, flags, *moments, about=(posix.fspath(path),))


def flock(fd: FileDescriptorLike, operation: int, /) -> None:
    """Perform the lock operation on a file descriptor."""
    request("flock", fd if isinstance(fd, int) else fd.fileno(), operation)


def adapt() -> None:
    provide(posix, link, mkfifo, lchown, utime)
    provide(fcntl, flock)
    # From these, os works out which functions take a descriptor, or can leave a link unfollowed.
    vars(posix)["_have_functions"] += ["HAVE_LINKAT", "HAVE_MKFIFOAT", "HAVE_UTIMENSAT", "HAVE_LCHOWN"]
