"""The plain client. It has no logic of its own: it runs the asynchronous one's, on a driver that blocks."""

import functools
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator, Mapping
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from ._client import DEFAULT_TIMEOUT, AsyncClient
from ._http.driver import BlockingDriver, finish
from ._output import AsyncExecStream, AsyncJobStream
from ._results import JobPiece, ListedWorkspace, Output
from ._routes import AsyncWorkspace
from ._streams import AsyncDownload, AsyncStream, Opening

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")
Opened = TypeVar("Opened", bound=AsyncStream[Any])
Self = TypeVar("Self")


async def _await(awaitable: Awaitable[T]) -> T:
    return await awaitable


def _blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    """Makes a method with the same parameters and documentation, which calls that of `self._inner`."""

    @functools.wraps(method)
    def call(self: Any, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        return finish(method(self._inner, *arguments, **keywords))

    return call


def _streaming(
    method: Callable[Concatenate[Any, P], Opening[Opened]], wrap: Callable[[Opened], T]
) -> Callable[Concatenate[Any, P], T]:
    """The same, for a method that opens a stream."""

    @functools.wraps(method)
    def call(self: Any, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        return wrap(finish(_await(method(self._inner, *arguments, **keywords))))

    return call


def _immediate(method: Callable[Concatenate[Any, P], T]) -> Callable[Concatenate[Any, P], T]:
    """The same, for a method that asks the server nothing."""

    @functools.wraps(method)
    def call(self: Any, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        return method(self._inner, *arguments, **keywords)

    return call


class _Items(Generic[Item]):
    def __init__(self, inner: AsyncIterator[Item]) -> None:
        self._items = inner

    def __iter__(self) -> Iterator[Item]:
        return self

    def __next__(self) -> Item:
        try:
            return finish(_await(anext(self._items)))
        except StopAsyncIteration:
            raise StopIteration from None


class _Stream(_Items[Item], Generic[Item, Opened]):
    def __init__(self, inner: Opened) -> None:
        super().__init__(inner)
        self._inner = inner

    def close(self) -> None:
        """Hangs up, if the stream has not ended. Another thread may call it, to interrupt a read."""
        finish(self._inner.aclose())

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Download(_Stream[bytes, AsyncDownload]):
    """A body of any size. Iterating gives pieces, not lines. One that is cut short raises TransportError."""

    read = _blocking(AsyncDownload.read)

    @property
    def status(self) -> int:
        return self._inner.status

    @property
    def headers(self) -> Mapping[str, str]:
        """By their names in lower case."""
        return self._inner.headers

    @property
    def size(self) -> int | None:
        """The size of the whole, if the server gave it, as it does for a file."""
        return self._inner.size


class ExecStream(_Stream[Output, AsyncExecStream]):
    """What a script prints, as it does. Closing it early stops the script."""

    result = _blocking(AsyncExecStream.result)


class JobStream(_Stream[JobPiece, AsyncJobStream]):
    """What a job prints, until it ends. Closing it leaves the job running."""


class Workspace:
    """One workspace of a server, from `Client.workspace`. A relative path starts at /workspace."""

    def __init__(self, inner: AsyncWorkspace) -> None:
        self._inner = inner

    @property
    def name(self) -> str:
        return self._inner.name

    def __repr__(self) -> str:
        return repr(self._inner).replace("Async", "", 1)

    exec = _blocking(AsyncWorkspace.exec)
    exec_stream = _streaming(AsyncWorkspace.exec_stream, ExecStream)
    start_job = _blocking(AsyncWorkspace.start_job)
    list_jobs = _blocking(AsyncWorkspace.list_jobs)
    get_job = _blocking(AsyncWorkspace.get_job)
    wait_job = _blocking(AsyncWorkspace.wait_job)
    job_output = _blocking(AsyncWorkspace.job_output)
    follow_job = _streaming(AsyncWorkspace.follow_job, JobStream)
    feed_job = _blocking(AsyncWorkspace.feed_job)
    kill_job = _blocking(AsyncWorkspace.kill_job)

    read_file = _blocking(AsyncWorkspace.read_file)
    read_text = _blocking(AsyncWorkspace.read_text)
    open_file = _streaming(AsyncWorkspace.open_file, Download)
    write_file = _blocking(AsyncWorkspace.write_file)
    remove = _blocking(AsyncWorkspace.remove)
    stat = _blocking(AsyncWorkspace.stat)
    list_dir = _blocking(AsyncWorkspace.list_dir)
    mkdir = _blocking(AsyncWorkspace.mkdir)
    open_archive = _streaming(AsyncWorkspace.open_archive, Download)
    unpack_archive = _blocking(AsyncWorkspace.unpack_archive)

    log = _blocking(AsyncWorkspace.log)
    diff = _blocking(AsyncWorkspace.diff)
    blame = _blocking(AsyncWorkspace.blame)
    undo = _blocking(AsyncWorkspace.undo)
    review_url = _immediate(AsyncWorkspace.review_url)
    list_snapshots = _blocking(AsyncWorkspace.list_snapshots)
    create_snapshot = _blocking(AsyncWorkspace.create_snapshot)
    delete_snapshot = _blocking(AsyncWorkspace.delete_snapshot)
    restore_snapshot = _blocking(AsyncWorkspace.restore_snapshot)
    diff_snapshot = _blocking(AsyncWorkspace.diff_snapshot)

    request_port = _streaming(AsyncWorkspace.request_port, Download)
    create_preview = _blocking(AsyncWorkspace.create_preview)

    list_tools = _blocking(AsyncWorkspace.list_tools)
    call_tool = _blocking(AsyncWorkspace.call_tool)
    mcp_url = _immediate(AsyncWorkspace.mcp_url)

    create = _blocking(AsyncWorkspace.create)
    describe = _blocking(AsyncWorkspace.describe)
    delete = _blocking(AsyncWorkspace.delete)
    set_grants = _blocking(AsyncWorkspace.set_grants)
    create_token = _blocking(AsyncWorkspace.create_token)
    revoke_tokens = _blocking(AsyncWorkspace.revoke_tokens)


class _BlockingClient(AsyncClient):
    _driver = BlockingDriver()


class Client:
    """A client of one computerfsd. Threads may share it. A KeyboardInterrupt hangs up, which stops the call's script.

    Args:
        url: "http://HOST:PORT", "https://HOST:PORT" or "unix:PATH", as the server prints it.
        token: The operator's token, or one workspace's.
        timeout: The seconds that a connection may go without moving, beyond the time that a script may take.
        ssl_context: What to trust, and any certificate to show. The default trusts what the system does.
    """

    def __init__(
        self,
        url: str,
        token: str,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._inner = _BlockingClient(url, token, timeout=timeout, ssl_context=ssl_context)

    @property
    def url(self) -> str:
        return self._inner.url

    def __repr__(self) -> str:
        return f"<Client {self.url}>"

    def workspace(self, name: str) -> Workspace:
        """Names a workspace, and asks the server nothing."""
        return Workspace(self._inner.workspace(name))

    def iter_workspaces(self, *, prefix: str | None = None, page_size: int | None = None) -> Iterator[ListedWorkspace]:
        """Gives every workspace, and asks for each page when it is needed."""
        return _Items(self._inner.iter_workspaces(prefix=prefix, page_size=page_size))

    list_workspaces = _blocking(AsyncClient.list_workspaces)
    check_health = _blocking(AsyncClient.check_health)
    metrics = _blocking(AsyncClient.metrics)
    openapi = _blocking(AsyncClient.openapi)
    close = _blocking(AsyncClient.aclose)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
