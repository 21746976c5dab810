"""Answers that are read as they come.

They are classes and not asynchronous generators, which a running loop would adopt even from the plain client.
"""

import functools
from collections.abc import Callable, Coroutine, Generator, Mapping
from typing import Any, Generic, ParamSpec, TypeVar

from ._http.response import Response

P = ParamSpec("P")
Item = TypeVar("Item")
Opened = TypeVar("Opened", bound="AsyncStream[Any]")


class AsyncStream(Generic[Item]):
    """Closing it before its end hangs up, and so does cancelling a task that is reading it."""

    def __init__(self, response: Response) -> None:
        self._response = response

    async def _next(self) -> Item | None:
        raise NotImplementedError

    def __aiter__(self) -> "AsyncStream[Item]":
        return self

    async def __anext__(self) -> Item:
        item = await self._next()
        if item is None:
            raise StopAsyncIteration
        return item

    async def aclose(self) -> None:
        self._response.close()

    async def __aenter__(self: Opened) -> Opened:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class Opening(Generic[Opened]):
    """A stream that is yet to be asked for. Use it in `async with`, or await it and close it yourself."""

    def __init__(self, start: Callable[[], Coroutine[Any, Any, Opened]]) -> None:
        self._start = start

    def __await__(self) -> Generator[Any, None, Opened]:
        return self._start().__await__()

    async def __aenter__(self) -> Opened:
        self._stream = await self._start()
        return self._stream

    async def __aexit__(self, *_: object) -> None:
        await self._stream.aclose()


def opens(method: Callable[P, Coroutine[Any, Any, Opened]]) -> Callable[P, Opening[Opened]]:
    @functools.wraps(method)
    def prepare(*arguments: P.args, **keywords: P.kwargs) -> Opening[Opened]:
        return Opening(lambda: method(*arguments, **keywords))

    return prepare


class AsyncDownload(AsyncStream[bytes]):
    """A body of any size. Iterating gives pieces, not lines. One that is cut short raises TransportError."""

    @property
    def status(self) -> int:
        return self._response.status

    @property
    def headers(self) -> Mapping[str, str]:
        """By their names in lower case."""
        return self._response.headers

    @property
    def size(self) -> int | None:
        """The size of the whole, if the server gave it, as it does for a file."""
        length = self.headers.get("content-length", "")
        return int(length) if length.isdecimal() else None

    async def read(self, size: int = -1) -> bytes:
        """Returns fewer bytes than `size` only at the end. With no size, it returns all the rest."""
        return await self._response.read(size)

    async def _next(self) -> bytes | None:
        return await self._response.read_piece() or None
