"""Servers in a workspace's machine."""

from collections.abc import Mapping
from urllib.parse import unquote

from .._http.body import Content
from .._http.transport import Request, refusal, without_none
from .._paths import escape
from .._results import Preview
from .._streams import AsyncDownload, opens
from .base import Routes, positive


class PortRoutes(Routes):
    @opens
    async def request_port(
        self,
        port: int,
        target: str = "/",
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        content: Content | None = None,
    ) -> AsyncDownload:
        """Asks a server on the machine's loopback, and gives its answer, whatever the status.

        `target` is a URL's path and query, such as "/items?page=2", so a "%" in it is an escape.
        """
        if ".." in unquote(target.partition("?")[0]).split("/"):  # a proxy could resolve it to another route
            raise ValueError("the target's path may have no '..'")
        inner = escape(target.removeprefix("/"), safe="/?%:@!$&'()*+,;=")
        path = f"{self._root}/ports/{positive('port', port)}/{inner}"
        request = Request(method, path, content=content, headers=headers or {}, duplex=True)
        response = await self._transport.exchange(request)
        if "computerfs-port" not in response.headers:
            raise await refusal(response)
        return AsyncDownload(response)

    async def create_preview(self, port: int, *, expires_in: float | None = None) -> Preview:
        """Makes a URL at which a browser reaches a port, for `expires_in` seconds: by default a day."""
        path = f"{self._root}/previews/{positive('port', port)}"
        return await self._transport.fetch(Preview, Request("POST", path, json=without_none(expiresIn=expires_in)))
