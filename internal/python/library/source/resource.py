"""What the embedded Python knows of its use of resources. Its limits are the script's, and cannot be set."""

import sys
import time
from collections import namedtuple

from _computerfs.host import request
from _computerfs.missing import lack

error = OSError

RUSAGE_SELF = 0
RLIM_INFINITY = -1
RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE, RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE = range(8)
RLIMIT_AS = 9

struct_rusage = namedtuple("struct_rusage", "ru_utime ru_stime ru_maxrss")


def getrusage(who: int, /) -> struct_rusage:
    if who != RUSAGE_SELF:
        raise ValueError("invalid who parameter")
    return struct_rusage(time.process_time(), 0.0, request("memory")[0] // 1024)


def getrlimit(resource: int, /) -> tuple[int, int]:
    memory = min(request("memory")[1], sys.maxsize)
    limit = {RLIMIT_AS: memory, RLIMIT_DATA: memory, RLIMIT_NOFILE: 1024, RLIMIT_CORE: 0}.get(resource, RLIM_INFINITY)
    return limit, limit


def setrlimit(resource: int, limits: tuple[int, int], /) -> None:
    if tuple(limits) != getrlimit(resource):
        raise ValueError(lack("limits that a program can set"))
