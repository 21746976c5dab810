"""Processes, which are programs of the embedded shell. children.go answers the requests."""

import posix

from .host import encode, provide, request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, NoReturn

    from .host import Path


def environment(variables: Mapping[Any, Any] | None = None) -> list[bytes]:
    """Return variables, by default the process's own, as NAME=value."""
    if variables is None:
        variables = vars(posix)["_create_environ"]()
    return [encode(name) + b"=" + encode(value) for name, value in variables.items()]


def spawn(
    file: Path,
    args: Sequence[Path],
    variables: Sequence[bytes],
    *,
    directory: Path = ".",
    umask: int = -1,
    inherit: bool = True,
    descriptors: Iterable[tuple[int, int]] = (),
) -> int:
    """Start a program. Each pair of descriptors is the child's number, and the parent's."""
    numbers = [number for pair in descriptors for number in pair]
    fields: list[int | Path] = [file, directory, umask, inherit]
    for items in (args, variables, numbers):
        fields += [len(items), *items]
    return request("spawn", *fields)[0]


def waitpid(pid: int, options: int, /) -> tuple[int, int]:
    """Wait for a child process to end, and return its id and status."""
    ended, status = request("wait", pid, options)
    return ended, status


def wait() -> tuple[int, int]:
    """Wait for any child process to end, and return its id and status."""
    return waitpid(-1, 0)


def system(command: Path) -> int:
    """Run a command in a subshell."""
    return waitpid(spawn("/bin/sh", ["sh", "-c", command], environment()), 0)[1]


def execve(path: Path, argv: Sequence[Path], env: Mapping[Any, Any] | None) -> NoReturn:
    """Run a program, and end with its status."""
    if not argv:
        raise ValueError("execve: argv must not be empty")
    status = posix.waitstatus_to_exitcode(waitpid(spawn(path, argv, environment(env)), 0)[1])
    posix._exit(status if status >= 0 else 128 - status)


def execv(path: Path, argv: Sequence[Path], /) -> NoReturn:
    """Run a program with this one's variables, and end with its status."""
    execve(path, argv, None)


def getpid() -> int:
    """Return the current process id."""
    return request("pid")[0]


def getppid() -> int:
    """Return the parent's process id."""
    return request("pid")[1]


def getpgid(pid: int) -> int:
    """Return a process's group. Each leads its own."""
    return pid or getpid()


def kill(pid: int, signal: int, /) -> None:
    """Send a signal to a process."""
    if abs(pid) not in (0, getpid()):
        request("kill", abs(pid), signal)
    elif signal:
        __import__("_signal").raise_signal(signal)


def killpg(pgid: int, signal: int, /) -> None:
    """Send a signal to a process, and to all that it has started."""
    kill(pgid, signal)


def pidfd_open(pid: int, flags: int = 0) -> int:
    """Return a descriptor that becomes readable when a child ends."""
    return request("pidfd", pid)[0]


def geteuid() -> int:
    """Return the effective user id."""
    return posix.getuid()


def getegid() -> int:
    """Return the effective group id."""
    return posix.getgid()


def getgroups() -> list[int]:
    """Return the process's groups."""
    return [posix.getgid()]


_machine = posix.uname()


def uname() -> posix.uname_result:
    """Describe the system, which has the shell's name."""
    return posix.uname_result(("Linux", "computerfs", _machine.release, _machine.version, _machine.machine))


def gethostname() -> str:
    """Return the current host name."""
    return uname().nodename


def sched_getaffinity(pid: int, /) -> set[int]:
    """Return the processors that a process can use, which are one."""
    return {0}


def adapt() -> None:
    provide(posix, waitpid, wait, system, execv, execve, kill, killpg, pidfd_open)
    provide(posix, getpid, getppid, getpgid, geteuid, getegid, getgroups, uname, sched_getaffinity)
