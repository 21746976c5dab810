"""The calls about time that this build of CPython leaves out, or answers with a stub."""

import posix
import time

from .host import provide, request


def tzset() -> None:
    """Take the local time zone from the variable TZ."""
    name = vars(posix)["_create_environ"]().get(b"TZ", b"")
    standard, summer = map(time.localtime, request("zone", name))
    vars(time).update(
        timezone=-standard.tm_gmtoff,
        altzone=-summer.tm_gmtoff,
        daylight=summer.tm_isdst,
        tzname=(standard.tm_zone, summer.tm_zone),
    )


def times() -> posix.times_result:
    """Return the process's times. Those of its children are not known."""
    return posix.times_result((time.process_time(), 0.0, 0.0, 0.0, time.monotonic()))


def adapt() -> None:
    provide(time, tzset)
    provide(posix, times)
