"""A stream of bytes to a server, over TCP, TLS or a unix socket."""

import contextlib
import errno
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from typing import Any

from .address import Address
from .driver import Driver

PIECE = 256 * 1024
"""The most that is sent or received at once."""

_MAX_LINE = 64 * 1024
_KEEPALIVE_SECONDS = 30


class BrokenError(Exception):
    """The connection has failed. It is no OSError, so that the errors of a caller's file are not taken for it."""


class Connection:
    """One caller uses it at a time, but any thread or task may close it."""

    def __init__(self, driver: Driver, timeout: float | None) -> None:
        self.timeout = timeout
        self._driver = driver
        self._received = bytearray()
        self._ended = False
        self._tls: ssl.SSLObject | None = None
        self._incoming = ssl.MemoryBIO()
        self._outgoing = ssl.MemoryBIO()
        self._lock = threading.Lock()  # guards the fields below
        self._socket: socket.socket | None = None
        self._waiting = False
        self.closed = False

    async def open(self, address: Address) -> None:
        try:
            if address.socket_path is None:
                await self._connect_tcp(address)
            else:
                await self._connect_unix(address.socket_path)
            if address.tls is not None:
                await self._shake_hands(address.tls, address.host)
        except OSError as error:
            raise BrokenError(error) from error

    async def _connect_tcp(self, address: Address) -> None:
        *others, last = await self._driver.resolve(address.host, address.port, self.timeout)
        for family, *_, target in others:
            with contextlib.suppress(OSError, BrokenError):
                return await self._connect(family, target)
        return await self._connect(last[0], last[-1])

    async def _connect_unix(self, path: str) -> None:
        # With its backlog full, a unix socket refuses at once where TCP waits, and asyncio takes that for success.
        started = time.monotonic()
        while True:
            self._renew_socket(socket.AF_UNIX)
            with self._using() as peer, contextlib.suppress(BlockingIOError):
                return peer.connect(path)
            if self.timeout is not None and time.monotonic() - started > self.timeout:
                raise TimeoutError("timed out")
            await self._driver.sleep(0.01)

    async def _connect(self, family: int, target: Any) -> None:
        self._renew_socket(family)
        with self._using() as peer:
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            # A silent job is followed with no timeout, so the kernel must find out if its server has gone.
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
            for option in ("TCP_KEEPIDLE", "TCP_KEEPINTVL"):
                if hasattr(socket, option):
                    peer.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), _KEEPALIVE_SECONDS)
            await self._driver.connect(peer, target, self.timeout)

    def _renew_socket(self, family: int) -> None:
        with self._lock:
            if self._socket is not None:
                self._socket.close()
            if not self.closed:
                self._socket = socket.socket(family, socket.SOCK_STREAM)
                self._socket.setblocking(False)

    async def _shake_hands(self, context: ssl.SSLContext, host: str) -> None:
        tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)
        with self._using() as peer:
            while True:
                with contextlib.suppress(ssl.SSLWantReadError):
                    tls.do_handshake()
                    break
                await self._driver.send(peer, self._outgoing.read(), self.timeout)
                data = await self._driver.receive(peer, PIECE, self.timeout)
                if not data:
                    raise BrokenError("the server hung up during the TLS handshake")
                self._incoming.write(data)
        self._tls = tls  # the handshake's last message goes with the first request

    @contextlib.contextmanager
    def _using(self) -> Iterator[socket.socket]:
        with self._lock:
            peer = self._socket
            if self.closed or peer is None:
                raise BrokenError("the connection was closed on this side")
            self._waiting = True
        try:
            yield peer
        except OSError as error:
            raise BrokenError(error) from error
        finally:
            with self._lock:
                self._waiting = False
                if self.closed:
                    peer.close()
        if self.closed:  # what looked like the end of a body was not
            raise BrokenError("the connection was closed on this side")

    def close(self) -> None:
        """Hangs up. If a caller is waiting on the socket, it is woken, and closes the descriptor itself."""
        with self._lock:
            self.closed = True
            if self._socket is None:
                return
            if not self._waiting:
                self._socket.close()
                return
            with contextlib.suppress(OSError):  # the server may have hung up first
                self._socket.shutdown(socket.SHUT_RDWR)

    async def send(self, data: bytes) -> None:
        with self._using() as peer:
            if self._tls is not None:
                self._tls.write(data)
                data = self._outgoing.read()
            await self._driver.send(peer, data, self.timeout)

    def is_silent(self) -> bool:
        """Tells, without waiting, that the server has neither sent anything unread nor hung up."""
        try:
            with self._using() as peer, contextlib.suppress(BlockingIOError):
                self._take_in(peer.recv(PIECE))
        except BrokenError:
            return False
        return not self._received and not self._ended

    async def read(self, limit: int) -> bytes:
        """Returns as soon as there is anything, and nothing at the end."""
        while not self._received and not self._ended:
            await self._receive()
        piece = bytes(self._received[:limit])
        del self._received[:limit]
        return piece

    async def read_line(self) -> bytes:
        while (end := self._received.find(b"\n")) < 0:
            if self._ended:
                raise BrokenError("the server hung up")
            if len(self._received) > _MAX_LINE:
                raise BrokenError("a line of the answer is too long for HTTP")
            await self._receive()
        line = await self.read(end + 1)
        return line.rstrip(b"\r\n")

    async def _receive(self) -> None:
        with self._using() as peer:
            self._take_in(await self._driver.receive(peer, PIECE, self.timeout))

    def _take_in(self, data: bytes) -> None:
        if self._tls is None:
            self._received += data
            self._ended = not data
            return
        if not data and not self._ended:  # anybody on the way could have cut the stream short
            raise OSError(errno.ECONNRESET, "the server hung up without ending TLS")
        self._incoming.write(data)
        with contextlib.suppress(ssl.SSLWantReadError):
            while piece := self._tls.read(PIECE):
                self._received += piece
            self._ended = True
