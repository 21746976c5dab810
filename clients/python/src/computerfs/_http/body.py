"""Sends a request's body, holding only a piece of a stream at a time."""

import functools
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping
from typing import Protocol, runtime_checkable

from .connection import PIECE
from .driver import BlockingDriver, Driver


@runtime_checkable
class Readable(Protocol):
    """A file that is open in binary mode, or the like."""

    def read(self, size: int, /) -> bytes: ...


Content = str | bytes | bytearray | memoryview | Readable | Iterable[bytes] | AsyncIterable[bytes]
"""Only the asynchronous client takes the last."""


class Body:
    """Content of a known size goes as it is, and a stream in chunks. So a stream that fails never looks whole."""

    def __init__(self, content: Content, driver: Driver) -> None:
        self.size: int | None = None
        self._pending = memoryview(b"")
        self._refill: Callable[[], Awaitable[object]] | None = None
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        if isinstance(content, bytes | bytearray | memoryview):
            self._pending = _view(content)
            self.size = len(self._pending)
        else:
            self._refill = _source(content, driver)

    def header(self) -> str:
        return "Transfer-Encoding: chunked" if self.size is None else f"Content-Length: {self.size}"

    @property
    def ended(self) -> bool:
        return not self._pending and self._refill is None

    async def next(self) -> bytes:
        """Returns what to send next."""
        while not self._pending and self._refill is not None:
            try:
                self._pending = _view(await self._refill())
            except StopAsyncIteration:
                self._refill = None
        piece = bytes(self._pending[:PIECE])
        # Even an empty view would keep the caller from resizing its buffer.
        self._pending = self._pending[PIECE:] or memoryview(b"")
        if self.size is None:
            return b"%x\r\n%b\r\n" % (len(piece), piece)
        return piece


def _view(piece: object) -> memoryview:
    if not isinstance(piece, bytes | bytearray | memoryview):
        raise TypeError(f"a stream must give bytes, not {type(piece).__name__}: open a file in binary mode")
    view = memoryview(piece)
    return view.cast("B") if view.c_contiguous else memoryview(view.tobytes())


def _source(content: object, driver: Driver) -> Callable[[], Awaitable[object]]:
    """Returns a function that gives the next piece, or raises StopAsyncIteration."""
    if isinstance(content, AsyncIterable):
        if isinstance(driver, BlockingDriver):
            raise TypeError("an asynchronous stream needs AsyncClient")
        return aiter(content).__anext__
    if isinstance(content, Readable):
        return functools.partial(_read, content, driver)
    if not isinstance(content, Iterable) or isinstance(content, Mapping):  # {} would empty the file
        raise TypeError(f"content must be text, bytes, a binary file or an iterable, not {type(content).__name__}")
    pieces = iter(content)

    async def take() -> object:
        for piece in pieces:
            return piece
        raise StopAsyncIteration

    return take


async def _read(file: Readable, driver: Driver) -> bytes:
    # What can seek is in memory or on a disk, and answers at once. A pipe may take any time.
    if hasattr(file, "seekable") and file.seekable():
        piece = file.read(PIECE)
    else:
        piece = await driver.call_slow(lambda: file.read(PIECE))
    if piece == b"":
        raise StopAsyncIteration
    return piece
