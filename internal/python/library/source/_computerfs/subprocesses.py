"""The part of subprocess that is in C elsewhere."""

import errno
import os

from .missing import lack
from .processes import environment, spawn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .host import Path


def fork_exec(
    args: Sequence[Path],
    files: Sequence[bytes],
    close_fds: bool,
    kept: Sequence[int],
    cwd: Path | None,
    variables: Sequence[bytes] | None,
    stdin: int,
    _to_stdin: int,
    _from_stdout: int,
    stdout: int,
    _from_stderr: int,
    stderr: int,
    _from_failure: int,
    failure: int,
    _restore_signals: bool,
    _new_session: bool,
    _process_group: int,
    gid: int | None,
    gids: Sequence[int] | None,
    uid: int | None,
    umask: int,
    preexec_fn: object,
) -> int:
    """Start the first of the files that can be run. Every child has a session and a group of its own."""
    if preexec_fn not in (None, getattr(os, "setsid", None), getattr(os, "setpgrp", None)):
        raise OSError(errno.ENOSYS, lack("forks, which preexec_fn needs"))
    if uid or gid or any(gids or ()):
        raise PermissionError(errno.EPERM, lack("other users"))
    if cwd is not None and not os.path.isdir(cwd):
        os.stat(cwd)
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), cwd)
    descriptors = [(number, number) for number in kept if number != failure]
    descriptors += [pair for pair in enumerate((stdin, stdout, stderr)) if pair[1] != -1]
    reason = errno.ENOENT
    for file in files:
        try:
            return spawn(
                file,
                args,
                environment() if variables is None else variables,
                directory="." if cwd is None else cwd,
                umask=umask,
                inherit=not close_fds,
                descriptors=descriptors,
            )
        except FileNotFoundError:
            pass
        except OSError as error:
            reason = error.errno or reason
    raise OSError(reason, os.strerror(reason), args[0])
