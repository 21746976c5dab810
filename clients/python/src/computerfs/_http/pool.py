"""Keeps connections between calls."""

import os
import threading
import time
import weakref

from .connection import Connection
from .driver import Driver

_MAX_IDLE = 32
# A call that is sent just as the other side gives up on the connection fails, and cannot safely be repeated.
# computerfsd waits two minutes, but some proxies only five seconds.
_IDLE_SECONDS = 4


class Pool:
    """Has no limit on the connections in use, so that no call waits for another."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._lock = threading.Lock()  # guards the fields below
        self._process = os.getpid()
        self._idle: list[tuple[Connection, float]] = []
        self._all: weakref.WeakSet[Connection] = weakref.WeakSet()
        self.closed = False

    def new(self, timeout: float | None) -> Connection:
        """Returns a connection that is yet to be opened."""
        connection = Connection(self._driver, timeout)
        with self._lock:
            self._leave_parents()
            if self.closed:
                raise RuntimeError("the client is closed")
            self._all.add(connection)
        return connection

    def take(self) -> Connection | None:
        """Returns an open connection, if there is one."""
        with self._lock:
            self._leave_parents()
            while self._idle:
                connection, since = self._idle.pop()
                if time.monotonic() - since < _IDLE_SECONDS and connection.is_silent():
                    return connection
                connection.close()
        return None

    def put(self, connection: Connection) -> None:
        with self._lock:
            self._idle.append((connection, time.monotonic()))
            if len(self._idle) > _MAX_IDLE:
                oldest, _ = self._idle.pop(0)
                oldest.close()

    def close(self) -> None:
        """Hangs up on calls under way too."""
        with self._lock:
            self._leave_parents()
            self.closed = True
            for connection in list(self._all):
                connection.close()
            self._idle.clear()

    def _leave_parents(self) -> None:
        """After a fork, two processes that shared a connection would read each other's answers."""
        if self._process == os.getpid():
            return
        self._process = os.getpid()
        for connection, _ in self._idle:
            connection.close()
        self._idle.clear()
        self._all.clear()
