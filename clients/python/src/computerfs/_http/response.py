"""Reads an answer."""

import re
from collections.abc import Callable

from .._errors import TimedOutError, TransportError
from .connection import PIECE, BrokenError, Connection

_STATUS_LINE = re.compile(rb"HTTP/1\.([01]) (\d{3})(?: .*)?")
_CHUNK_LINE = re.compile(rb"([0-9a-fA-F]+)[ \t]*(?:;.*)?")
_MAX_HEADERS = 256


def transport_error(url: str, broken: BrokenError, *, connected: bool) -> TransportError:
    kind = TimedOutError if isinstance(broken.__cause__, TimeoutError) else TransportError
    if connected:
        return kind(f"no whole answer came from {url}: {broken}", ran="unknown")
    return kind(f"cannot connect to {url}: {broken}", ran="no")


class Response:
    """Owns its connection until the body has been read. Whatever interrupts a read, a cancellation too, hangs up."""

    def __init__(self, url: str, connection: Connection, release: Callable[[Connection], None] | None) -> None:
        """`release` takes the connection back, if it can serve another request."""
        self.status = 0
        self.headers: dict[str, str] = {}
        """By their names in lower case."""
        self._url = url
        self._connection = connection
        self._release = release
        self._chunked = False
        self._left: int | None = None
        """The bytes to come of the body, or of its chunk. None if it goes on until the server hangs up."""
        self._after_chunk = False
        self._ended = False
        self._closed = False

    async def read_head(self, method: str) -> None:
        while self.status < 200:
            line = await self._connection.read_line()
            found = _STATUS_LINE.fullmatch(line)
            if found is None:
                raise BrokenError(f"it is not HTTP: {line[:60]!r}")
            self.status = int(found[2])
            self.headers = await self._read_headers()
            if found[1] == b"0" or "close" in self.headers.get("connection", "").lower():
                self._release = None
        if method == "HEAD" or self.status in (204, 304):
            self._end()
        elif "transfer-encoding" in self.headers:
            if self.headers["transfer-encoding"].lower() != "chunked":
                raise BrokenError("its Transfer-Encoding is not chunked")
            self._chunked = True
            self._left = 0
        elif "content-length" in self.headers:
            if not self.headers["content-length"].isdecimal():
                raise BrokenError("its Content-Length is not a number")
            self._left = int(self.headers["content-length"])
            if self._left == 0:
                self._end()
        else:
            self._release = None

    async def _read_headers(self) -> dict[str, str]:
        headers: dict[str, str] = {}
        for _ in range(_MAX_HEADERS):
            line = await self._connection.read_line()
            if not line:
                return headers
            name, _colon, value = line.decode("latin-1").partition(":")
            name = name.lower()
            headers[name] = f"{headers[name]}, {value.strip()}" if name in headers else value.strip()
        raise BrokenError("it has too many headers")

    async def read_piece(self, limit: int = PIECE) -> bytes:
        """Returns as soon as there is anything, and nothing at the end. A body that is cut short is an error."""
        if self._closed:
            raise ValueError("the stream is closed")
        if self._ended:
            return b""
        try:
            return await self._read_piece(limit)
        except BrokenError as broken:
            self.close()
            raise transport_error(self._url, broken, connected=True) from broken.__cause__
        except BaseException:
            self.close()
            raise

    async def _read_piece(self, limit: int) -> bytes:
        if self._chunked and self._left == 0:
            self._left = await self._start_chunk()
            if self._left == 0:
                await self._read_headers()  # the trailer
                self._end()
                return b""
        if self._left is None:
            piece = await self._connection.read(limit)
            if not piece:
                self._end()
            return piece
        piece = await self._connection.read(min(limit, self._left))
        if not piece:
            raise BrokenError("the server hung up before the end of the body")
        self._left -= len(piece)
        if self._left == 0 and not self._chunked:
            self._end()
        return piece

    async def _start_chunk(self) -> int:
        if self._after_chunk and await self._connection.read_line():
            raise BrokenError("a chunk is longer than its size")
        self._after_chunk = True
        found = _CHUNK_LINE.fullmatch(await self._connection.read_line())
        if found is None:
            raise BrokenError("a chunk has no size")
        return int(found[1], 16)

    async def read(self, size: int = -1) -> bytes:
        """Returns fewer bytes than `size` only at the end. With a negative size it reads all."""
        pieces = []
        while size != 0 and (piece := await self.read_piece(size if size > 0 else PIECE)):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def _end(self) -> None:
        self._ended = True
        if self._release is None:
            self._connection.close()
        else:
            self._release(self._connection)

    def close(self) -> None:
        self._closed = True
        if not self._ended:  # otherwise the connection may be another call's by now
            self._connection.close()
