"""The two ways to wait: by blocking the thread, and on asyncio's loop."""

import asyncio
import socket
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar, cast

T = TypeVar("T")


class Driver(Protocol):
    """A timeout is in seconds, and ends in TimeoutError. Between calls, a socket is non-blocking."""

    async def resolve(self, host: str, port: int, timeout: float | None) -> Sequence[tuple[Any, ...]]: ...

    async def connect(self, peer: socket.socket, address: Any, timeout: float | None) -> None: ...

    async def receive(self, peer: socket.socket, size: int, timeout: float | None) -> bytes: ...

    async def send(self, peer: socket.socket, data: bytes, timeout: float | None) -> None: ...

    async def sleep(self, seconds: float) -> None: ...

    async def call_slow(self, work: Callable[[], T]) -> T:
        """Calls a function that may block for any time."""


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine whose driver blocks. It never suspends, so it needs no loop, and may run inside one."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    coroutine.close()
    raise RuntimeError("a plain call tried to wait on an event loop")


class BlockingDriver:
    async def resolve(self, host: str, port: int, timeout: float | None) -> Sequence[tuple[Any, ...]]:
        return socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)

    async def connect(self, peer: socket.socket, address: Any, timeout: float | None) -> None:
        _block(peer, timeout, peer.connect, address)

    async def receive(self, peer: socket.socket, size: int, timeout: float | None) -> bytes:
        return _block(peer, timeout, peer.recv, size)

    async def send(self, peer: socket.socket, data: bytes, timeout: float | None) -> None:
        _block(peer, timeout, peer.sendall, data)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def call_slow(self, work: Callable[[], T]) -> T:
        return work()


def _block(peer: socket.socket, timeout: float | None, operation: Callable[[Any], T], argument: Any) -> T:
    peer.settimeout(timeout)
    try:
        return operation(argument)
    finally:
        peer.setblocking(False)


class AsyncioDriver:
    """Uses bare sockets, which belong to no loop between calls, so a client can outlive an asyncio.run."""

    async def resolve(self, host: str, port: int, timeout: float | None) -> Sequence[tuple[Any, ...]]:
        try:
            return socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)
        except socket.gaierror:
            pass  # it is a name, and only a thread can look that up
        return await _within(timeout, asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM))

    async def connect(self, peer: socket.socket, address: Any, timeout: float | None) -> None:
        await _within(timeout, asyncio.get_running_loop().sock_connect(peer, address))

    async def receive(self, peer: socket.socket, size: int, timeout: float | None) -> bytes:
        return await _within(timeout, asyncio.get_running_loop().sock_recv(peer, size))

    async def send(self, peer: socket.socket, data: bytes, timeout: float | None) -> None:
        await _within(timeout, asyncio.get_running_loop().sock_sendall(peer, data))

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def call_slow(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(work)


async def _within(timeout: float | None, work: Coroutine[Any, Any, T]) -> T:
    """Stands for asyncio.wait_for, which before Python 3.12 loses a cancellation that comes as the work ends."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task], timeout=timeout)
    except asyncio.CancelledError:
        await _abandon(task)
        raise
    if not task.done():
        await _abandon(task)
        raise TimeoutError("timed out")
    return task.result()


async def _abandon(task: asyncio.Task[Any]) -> None:
    """Returns when the loop has let go of the task's socket, whose number may be used again once it is closed."""
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
