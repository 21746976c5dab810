"""Lets multiprocessing be imported, as many packages do, and fail only when it is used."""

from _computerfs.missing import lack


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1

    def __init__(self, *args: object) -> None:
        raise OSError(lack("shared semaphores, which multiprocessing needs"))


def sem_unlink(name: str) -> None:
    raise FileNotFoundError(name)
