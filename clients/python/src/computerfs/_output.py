"""The output of scripts and jobs, which the server sends as lines of JSON."""

import base64
import codecs
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from ._decode import decode, parse, unexpected
from ._errors import TransportError
from ._http.response import Response
from ._http.transport import Problem
from ._results import JobOutput, JobPiece, Output, Result
from ._streams import AsyncStream

_STREAMS: tuple[Literal["stdout"], Literal["stderr"]] = ("stdout", "stderr")


class _Events:
    """The lines of one answer."""

    def __init__(self, response: Response) -> None:
        self._response = response
        self._unread = bytearray()

    async def next(self) -> dict[str, Any] | None:
        """Returns None at the end. Any failure hangs up."""
        try:
            line = await self._read_line()
            if not line:
                return None
            event = decode(dict[str, Any], parse(line))
            if "error" in event:
                raise decode(Problem, event).as_error(decode(int, event.get("status")))
        except BaseException:
            self._response.close()
            raise
        return event

    async def _read_line(self) -> bytes:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            piece = await self._response.read_piece()
            if not piece:
                end = searched
                break
            self._unread += piece
        line = bytes(self._unread[: end + 1])
        del self._unread[: end + 1]
        return line


class _Decoder:
    """Turns events into output. It holds back the text of a character until all its bytes have come."""

    def __init__(self) -> None:
        self._decoders = {stream: codecs.getincrementaldecoder("utf-8")("replace") for stream in _STREAMS}

    def output_of(self, event: dict[str, Any]) -> Output | None:
        for stream in _STREAMS:
            if stream in event:
                data = base64.b64decode(event[stream])
                return Output(stream=stream, data=data, text=self._decoders[stream].decode(data))
        return None

    def rest(self) -> Output | None:
        """Stands for a character within which a stream has ended."""
        for stream in _STREAMS:
            if text := self._decoders[stream].decode(b"", final=True):
                return Output(stream=stream, data=b"", text=text)
        return None


class AsyncExecStream(AsyncStream[Output]):
    """What a script prints, as it does. Closing it early stops the script."""

    def __init__(self, response: Response) -> None:
        super().__init__(response)
        self._events = _Events(response)
        self._decoder = _Decoder()
        self._result: Result | None = None

    async def result(self) -> Result:
        """Waits for the script to end, and drops output that has not been read. The result holds none."""
        while self._result is None:
            await self._next()
        return self._result

    async def _next(self) -> Output | None:
        while self._result is None:
            event = await self._events.next()
            if event is None:
                raise unexpected("the stream ended with no result")
            if output := self._decoder.output_of(event):
                return output
            if "result" in event:
                self._result = decode(Result, event["result"])
                await self._drain()
        return self._decoder.rest()

    async def _drain(self) -> None:
        """Frees the connection for another call. If that fails, the result still stands."""
        with contextlib.suppress(TransportError):
            await self._response.read()


def _first_offset(response: Response) -> int:
    """Returns where in a job's output a body starts."""
    offset = response.headers.get("computerfs-offset", "")
    if not offset.isdecimal():
        response.close()
        raise unexpected("it has no Computerfs-Offset")
    return int(offset)


async def read_job_output(response: Response, offset: int) -> JobOutput:
    start = _first_offset(response)
    events = _Events(response)
    decoder = _Decoder()
    outputs = []
    while (event := await events.next()) is not None:
        if output := decoder.output_of(event):
            outputs.append(output)
    data = b"".join(output.data for output in outputs)
    return JobOutput(
        data=data,
        stdout=b"".join(output.data for output in outputs if output.stream == "stdout"),
        stderr=b"".join(output.data for output in outputs if output.stream == "stderr"),
        next_offset=start + len(data),
        dropped=max(0, start - offset),
        ended=response.headers.get("computerfs-ended") == "true",
    )


class AsyncJobStream(AsyncStream[JobPiece]):
    """What a job prints, until it ends. Closing it leaves the job running.

    When the connection breaks, as it does for a reader that falls behind, it asks again from where it was.
    """

    _MAX_FRUITLESS = 3
    """How many connections in a row may break at once, with nothing read."""

    def __init__(self, response: Response, offset: int, reopen: Callable[[int], Awaitable[Response]]) -> None:
        super().__init__(response)
        self._reopen = reopen
        self._decoder = _Decoder()
        self._next_offset = offset
        self._dropped = 0
        self._closed = False
        self._read_from(response)

    def _read_from(self, response: Response) -> None:
        self._response = response
        self._events = _Events(response)
        start = _first_offset(response)
        if start > self._next_offset:
            self._dropped += start - self._next_offset
            self._decoder = _Decoder()
        self._next_offset = start

    async def aclose(self) -> None:
        self._closed = True
        await super().aclose()

    async def _next(self) -> JobPiece | None:
        output = await self._next_output()
        if output is None:
            return None
        self._next_offset += len(output.data)
        piece = JobPiece(**vars(output), next_offset=self._next_offset, dropped=self._dropped)
        self._dropped = 0
        return piece

    async def _next_output(self) -> Output | None:
        while (event := await self._next_event()) is not None:
            if output := self._decoder.output_of(event):
                return output
        return self._decoder.rest()

    async def _next_event(self) -> dict[str, Any] | None:
        fruitless = 0
        while True:
            started = time.monotonic()
            try:
                return await self._events.next()
            except TransportError:
                # A proxy that ends silent connections is no reason to give up.
                fruitless = fruitless + 1 if time.monotonic() - started < 1 else 0
                if self._closed or fruitless > self._MAX_FRUITLESS:
                    raise
            self._read_from(await self._reopen(self._next_offset))
            if self._closed:
                self._response.close()
