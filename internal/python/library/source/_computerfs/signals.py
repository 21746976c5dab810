"""The timer of the signal module, and its line to the signals of the shell."""

from .host import provide, request

__all__ = ["ITIMER_REAL", "ItimerError", "alarm", "getitimer", "pause", "setitimer"]

ITIMER_REAL = 0
_BILLION = 1_000_000_000


class ItimerError(OSError):
    """A timer cannot be set."""


def _exchange(which: int, delay: int, interval: int) -> tuple[float, float]:
    if which != ITIMER_REAL:
        raise ItimerError("the embedded Python has only the timer ITIMER_REAL")
    old_delay, old_interval = request("alarm", delay, interval)
    return old_delay / _BILLION, old_interval / _BILLION


def getitimer(which: int, /) -> tuple[float, float]:
    """Return the timer's delay and interval."""
    return _exchange(which, -1, 0)


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    """Arrange for SIGALRM after a delay, and then at an interval. Return the old ones."""
    if seconds < 0 or interval < 0:
        raise ItimerError("a timer's delay cannot be negative")
    return _exchange(which, -int(-seconds * _BILLION // 1), int(interval * _BILLION))


def alarm(seconds: int, /) -> int:
    """Arrange for SIGALRM after a number of seconds. Return what was left of the last alarm."""
    left = setitimer(ITIMER_REAL, seconds)[0]
    return max(round(left), 1) if left else 0


def pause() -> None:
    """Wait until a signal arrives."""
    request("pause")


_builtin = __import__("_signal")
_set_handler = _builtin.signal


def signal(signalnum: int, handler: object, /) -> object:
    """Set the action for a signal, and return the old one."""
    old = _set_handler(signalnum, handler)
    request("trap", signalnum, handler != _builtin.SIG_DFL)
    return old


provide(_builtin, signal)
