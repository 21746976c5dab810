"""The tools for a model, which the server has as MCP."""

from collections.abc import Mapping
from typing import Any

from .._decode import decode
from .._errors import BadRequestError
from .._http.transport import Request, encode_query
from .._results import Tool, ToolResult
from .base import Routes

_ACCEPT = {"Accept": "application/json, text/event-stream"}


class ToolRoutes(Routes):
    def mcp_url(self, *, session: str | None = None) -> str:
        """Returns the URL for an MCP client, which must send a token as `Authorization: Bearer TOKEN`."""
        return f"{self._url()}/mcp{encode_query({'session': session})}"

    async def list_tools(self) -> list[Tool]:
        """Lists the tools that the token may use."""
        answer = await self._ask("tools/list", {}, session=None, silence=0)
        return decode(list[Tool], answer.get("tools"))

    async def call_tool(self, name: str, arguments: Mapping[str, Any], *, session: str | None = None) -> ToolResult:
        """Calls a tool with a model's arguments. `session` is the bash tool's, as for `exec`."""
        parameters = {"name": name, "arguments": dict(arguments)}
        return decode(ToolResult, await self._ask("tools/call", parameters, session=session, silence=None))

    async def _ask(
        self, method: str, parameters: dict[str, Any], *, session: str | None, silence: float | None
    ) -> dict[str, Any]:
        # The server keeps nothing for an MCP client, so a request needs no handshake before it.
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        query = {"session": session}
        request = Request("POST", f"{self._root}/mcp", query, json=message, headers=_ACCEPT, silence=silence)
        answer = await self._transport.fetch(dict[str, Any], request)
        if "error" in answer:
            failure = decode(dict[str, Any], answer["error"])
            raise BadRequestError(str(failure.get("message")))
        return decode(dict[str, Any], answer.get("result"))
