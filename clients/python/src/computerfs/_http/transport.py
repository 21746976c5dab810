"""Makes requests, and turns refusals into errors. It follows no redirect, so the token goes to one server only."""

import json
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_args
from urllib.parse import urlencode

from .._decode import decode, parse
from .._errors import BY_STATUS, ComputerfsError, Ran
from .address import parse_address
from .body import Body, Content
from .connection import BrokenError, Connection
from .driver import Driver
from .pool import Pool
from .response import Response, transport_error

T = TypeVar("T")

_WORD = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_OWN_HEADERS = ("authorization", "connection", "content-length", "host", "transfer-encoding", "upgrade")
_MAX_REFUSAL = 16 * 1024 * 1024


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    """It is escaped already."""
    query: Mapping[str, Any] = field(default_factory=dict)
    """None and False are left out."""
    json: Mapping[str, Any] | None = None
    content: Content | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    silence: float | None = 0
    """The seconds that the server may rightly send nothing for, beyond the client's timeout. None is any time."""
    duplex: bool = False
    """The answer may begin before the body has been read. Otherwise that is a refusal, and sending stops."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """The body of a refusal."""

    error: str
    code: str | None = None
    paths: tuple[str, ...] = ()
    ran: str | None = None

    def as_error(self, status: int, retry_after: float | None = None) -> ComputerfsError:
        ran: Any = self.ran if self.ran in get_args(Ran) else None
        if ran is None and status == 429:
            ran = "no"
        if ran is None and status in (502, 503, 504):  # a proxy's, which may have passed the request on
            ran = "unknown"
        kind = BY_STATUS.get(status, ComputerfsError)
        return kind(self.error, status=status, code=self.code, ran=ran, paths=self.paths, retry_after=retry_after)


def without_none(**members: Any) -> dict[str, Any]:
    return {name: value for name, value in members.items() if value is not None}


def encode_query(query: Mapping[str, Any]) -> str:
    given = {name: value for name, value in query.items() if value is not None and value is not False}
    spelled = {name: "true" if value is True else value for name, value in given.items()}
    return "?" + urlencode(spelled, doseq=True, errors="surrogateescape") if spelled else ""


class Transport:
    def __init__(self, url: str, token: str, timeout: float | None, tls: ssl.SSLContext | None, driver: Driver) -> None:
        if not isinstance(token, str) or not token or _CONTROL.search(token):
            raise ValueError("the token must be text that is not empty, with no line end or control character")
        if timeout is not None and not 0 < timeout < float("inf"):
            raise ValueError("timeout must be a positive number of seconds, or None for no limit")
        self.address = parse_address(url, tls)
        self.driver = driver
        self._token = token
        self._timeout = timeout
        self._pool = Pool(driver)

    def close(self) -> None:
        self._pool.close()

    async def fetch(self, kind: type[T], request: Request) -> T:
        return decode(kind, parse(await self.read(request)))

    async def read(self, request: Request) -> bytes:
        response = await self.open(request)
        return await response.read()

    async def open(self, request: Request) -> Response:
        response = await self.exchange(request)
        if response.status >= 300:
            raise await refusal(response)
        return response

    async def exchange(self, request: Request) -> Response:
        """Returns an answer of any status, with its body unread."""
        body = self._body(request)
        head = self._head(request, body)
        kept = self._pool.take()
        if kept is not None:
            try:
                return await self._exchange(kept, request, head, body)
            except BrokenError as broken:
                # The server may have closed it just then. Only what changes nothing can be sent again.
                harmless = request.method == "GET" and body is None and not request.duplex
                if not harmless or isinstance(broken.__cause__, TimeoutError) or self._pool.closed:
                    raise transport_error(self.address.url, broken, connected=True) from broken.__cause__
        connection = await self._connect()
        try:
            return await self._exchange(connection, request, head, body)
        except BrokenError as broken:
            raise transport_error(self.address.url, broken, connected=True) from broken.__cause__

    def _body(self, request: Request) -> Body | None:
        if request.json is not None:
            # Encoding fails on a lone surrogate, which the server would replace in silence.
            return Body(json.dumps(request.json, ensure_ascii=False, allow_nan=False).encode(), self.driver)
        if request.content is not None:
            return Body(request.content, self.driver)
        return None if request.method in ("GET", "HEAD") else Body(b"", self.driver)

    def _head(self, request: Request, body: Body | None) -> bytes:
        if not _WORD.fullmatch(request.method):
            raise ValueError(f"{request.method!r} is not an HTTP method")
        lines = [
            f"{request.method} {self.address.prefix}{request.path}{encode_query(request.query)} HTTP/1.1",
            f"Host: {self.address.authority}",
            f"Authorization: Bearer {self._token}",
        ]
        if body is not None:
            lines.append(body.header())
        if request.json is not None:
            lines.append("Content-Type: application/json")
        for name, value in request.headers.items():
            if not _WORD.fullmatch(name) or _CONTROL.search(value):
                raise ValueError(f"the header {name!r} has a character that HTTP does not allow")
            if name.lower() in _OWN_HEADERS:
                raise ValueError(f"the header {name!r} cannot be set")
            lines.append(f"{name}: {value}")
        return "\r\n".join([*lines, "", ""]).encode()

    async def _connect(self) -> Connection:
        connection = self._pool.new(self._timeout)
        try:
            await connection.open(self.address)
        except BrokenError as broken:
            connection.close()
            raise transport_error(self.address.url, broken, connected=False) from broken.__cause__
        except BaseException:
            connection.close()
            raise
        return connection

    async def _exchange(self, connection: Connection, request: Request, head: bytes, body: Body | None) -> Response:
        try:
            connection.timeout = self._timeout
            whole = await _send(connection, head, body, duplex=request.duplex)
            if self._timeout is not None:
                connection.timeout = None if request.silence is None else self._timeout + request.silence
            response = Response(self.address.url, connection, self._pool.put if whole else None)
            await response.read_head(request.method)
        except BaseException:  # hanging up is what stops a script
            connection.close()
            raise
        return response


async def _send(connection: Connection, head: bytes, body: Body | None, *, duplex: bool) -> bool:
    """Returns False if the server has stopped listening. Its answer may say why."""
    if body is not None and body.size is not None:
        head += await body.next()  # most requests fit in one packet
    try:
        await connection.send(head)
        while body is not None and not body.ended:
            if not duplex and not connection.is_silent():
                return False
            await connection.send(await body.next())
    except BrokenError as broken:
        if isinstance(broken.__cause__, TimeoutError):
            raise
        return False
    return True


async def refusal(response: Response) -> ComputerfsError:
    """Reads the error that an answer holds, and closes it."""
    body = b""
    try:
        body = await response.read(_MAX_REFUSAL)
        problem = decode(Problem, parse(body))
    except ComputerfsError:  # a proxy has answered, or the body broke off: the status still tells
        text = body[:200].decode(errors="replace").strip()
        problem = Problem(error=f"status {response.status}: {text}")
    finally:
        response.close()
    if 300 <= response.status < 400:
        problem = Problem(error=f"status {response.status}: the client follows no redirect, so give it the final URL")
    delay = response.headers.get("retry-after", "")
    return problem.as_error(response.status, float(delay) if delay.isdecimal() else None)
