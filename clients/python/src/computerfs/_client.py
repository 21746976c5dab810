"""The asynchronous client, and the routes that are about no one workspace."""

import ssl
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

from ._http.driver import AsyncioDriver, Driver
from ._http.transport import Request, Transport
from ._results import ListedWorkspace, Page
from ._routes import AsyncWorkspace
from ._routes.base import positive_or_none

DEFAULT_TIMEOUT = 120


class AsyncClient:
    """A client of one computerfsd, for asyncio. Cancelling a call hangs up, which stops its script.

    Args:
        url: "http://HOST:PORT", "https://HOST:PORT" or "unix:PATH", as the server prints it.
        token: The operator's token, or one workspace's.
        timeout: The seconds that a connection may go without moving, beyond the time that a script may take.
        ssl_context: What to trust, and any certificate to show. The default trusts what the system does.
    """

    _driver: Driver = AsyncioDriver()

    def __init__(
        self,
        url: str,
        token: str,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._transport = Transport(url, token, timeout, ssl_context, self._driver)

    @property
    def url(self) -> str:
        return self._transport.address.url

    def __repr__(self) -> str:
        return f"<AsyncClient {self.url}>"

    def workspace(self, name: str) -> AsyncWorkspace:
        """Names a workspace, and asks the server nothing."""
        return AsyncWorkspace(self._transport, name)

    async def list_workspaces(
        self, *, prefix: str | None = None, after: str | None = None, limit: int | None = None
    ) -> Page:
        """Returns one page of the workspaces, in the order of their names."""
        query = {"prefix": prefix, "after": after, "limit": positive_or_none("limit", limit)}
        return await self._transport.fetch(Page, Request("GET", "/v1/workspaces", query))

    def iter_workspaces(
        self, *, prefix: str | None = None, page_size: int | None = None
    ) -> AsyncIterator[ListedWorkspace]:
        """Gives every workspace, and asks for each page when it is needed."""
        return _Listing(self, prefix, page_size)

    async def check_health(self) -> None:
        """Raises an error unless the server answers. The token is not checked."""
        await self._transport.read(Request("GET", "/healthz"))

    async def metrics(self) -> str:
        """Returns the server's metrics, in Prometheus's text format."""
        text = await self._transport.read(Request("GET", "/metrics"))
        return text.decode()

    async def openapi(self) -> dict[str, Any]:
        """Returns the server's description of its routes."""
        return await self._transport.fetch(dict[str, Any], Request("GET", "/v1/openapi.json"))

    async def aclose(self) -> None:
        """Closes every connection. Calls under way raise TransportError, and their scripts stop."""
        self._transport.close()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class _Listing:
    def __init__(self, client: AsyncClient, prefix: str | None, page_size: int | None) -> None:
        self._client = client
        self._prefix = prefix
        self._page_size = page_size
        self._unread: deque[ListedWorkspace] = deque()
        self._after: str | None = None
        self._ended = False

    def __aiter__(self) -> "_Listing":
        return self

    async def __anext__(self) -> ListedWorkspace:
        while not self._unread:  # a page may be empty and still not the last
            if self._ended:
                raise StopAsyncIteration
            page = await self._client.list_workspaces(prefix=self._prefix, after=self._after, limit=self._page_size)
            self._unread.extend(page.workspaces)
            self._after = page.next
            self._ended = page.next is None
        return self._unread.popleft()
