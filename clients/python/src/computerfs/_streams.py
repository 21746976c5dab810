"""Answers that are read as they come.

They are classes and not asynchronous generators, which a running loop would adopt even from the plain client.
"""

import base64
import codecs
import functools
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator, Mapping
from typing import Any, Generic, Literal, ParamSpec, TypeVar

from ._decode import decode, parse, unexpected
from ._errors import TransportError
from ._http.response import Response
from ._http.transport import Problem
from ._results import JobOutput, Output, Result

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


class AsyncExecStream(AsyncStream[Output]):
    """What a script prints, as it does. Closing it early stops the script."""

    def __init__(self, response: Response) -> None:
        super().__init__(response)
        self._unread = bytearray()
        self._result: Result | None = None
        decoder = codecs.getincrementaldecoder("utf-8")
        self._decoders: dict[Literal["stdout", "stderr"], codecs.IncrementalDecoder] = {
            "stdout": decoder("replace"),
            "stderr": decoder("replace"),
        }

    async def result(self) -> Result:
        """Waits for the script to end, and drops output that has not been read. The result holds none."""
        while self._result is None:
            await self._next()
        return self._result

    async def _next(self) -> Output | None:
        try:
            while self._result is None:
                output = await self._read_event()
                if output is not None:
                    return output
        except BaseException:
            self._response.close()
            raise
        for stream, decoder in self._decoders.items():
            if rest := decoder.decode(b"", final=True):  # the output ended within a character
                return Output(stream=stream, data=b"", text=rest)
        return None

    async def _read_event(self) -> Output | None:
        event = decode(dict[str, Any], parse(await self._read_line()))
        if "error" in event:
            raise decode(Problem, event).as_error(None)
        if "result" in event:
            self._result = decode(Result, event["result"])
            try:
                await self._response.read()  # this frees the connection for another call
            except TransportError:
                return None  # the result stands
        for stream, decoder in self._decoders.items():
            if stream in event:
                data = base64.b64decode(event[stream])
                return Output(stream=stream, data=data, text=decoder.decode(data))
        return None

    async def _read_line(self) -> bytes:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            piece = await self._response.read_piece()
            if not piece:
                raise unexpected("the stream ended with no result")
            self._unread += piece
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line


def first_offset(response: Response) -> int:
    """Returns where in a job's output a body starts."""
    offset = response.headers.get("computerfs-offset", "")
    if not offset.isdecimal():
        response.close()
        raise unexpected("it has no Computerfs-Offset")
    return int(offset)


class AsyncJobStream(AsyncStream[JobOutput]):
    """What a job prints, until it ends. The last piece is empty, and has `ended`. Closing it leaves the job running.

    When the connection breaks, as it does for a reader that falls behind, it asks again from where it was.
    """

    _MAX_FRUITLESS = 3
    """How many connections in a row may break at once, with nothing read."""

    def __init__(self, response: Response, offset: int, reopen: Callable[[int], Awaitable[Response]]) -> None:
        super().__init__(response)
        self._reopen = reopen
        self._delivered = offset
        self._position = first_offset(response)
        self._ended = False
        self._closed = False

    async def aclose(self) -> None:
        self._closed = True
        await super().aclose()

    async def _next(self) -> JobOutput | None:
        if self._ended:
            return None
        data = await self._read_piece()
        dropped = max(0, self._position - self._delivered)
        self._position += len(data)
        self._delivered = self._position
        self._ended = not data
        return JobOutput(data=data, next_offset=self._position, dropped=dropped, ended=self._ended)

    async def _read_piece(self) -> bytes:
        fruitless = 0
        while True:
            started = time.monotonic()
            try:
                return await self._response.read_piece()
            except TransportError:
                # A proxy that ends silent connections is no reason to give up.
                fruitless = fruitless + 1 if time.monotonic() - started < 1 else 0
                if self._closed or fruitless > self._MAX_FRUITLESS:
                    raise
            self._response = await self._reopen(self._delivered)
            self._position = first_offset(self._response)
            if self._closed:
                self._response.close()
