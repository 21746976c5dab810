"""A workspace as a whole, and who may use it. All but `describe` need the operator's token."""

from collections.abc import Sequence

from .._http.transport import Request, without_none
from .._results import Access, Description, Token
from .base import Routes


class FleetRoutes(Routes):
    async def create(
        self,
        *,
        source: str | None = None,
        snapshot: str | None = None,
        quota: int | str | None = None,
        hosts: Sequence[str] | None = None,
        secrets: Sequence[str] | None = None,
    ) -> Description:
        """Makes the workspace: empty, or as a copy of the workspace `source` or of its `snapshot`.

        `quota` is in bytes, or a text such as "5GB". `hosts` and `secrets` are as for `set_grants`, but by
        default they are the source's. If the workspace exists, it raises ConflictError.
        """
        if "" in (source, snapshot):  # the server would make an empty workspace, or copy the present files
            raise ValueError("the name of the source or its snapshot is empty: None stands for no name")
        body = without_none(snapshot=snapshot, quota=quota, hosts=hosts, secrets=secrets, **{"from": source})
        # A copy takes as long as its source is large, and may wait for others.
        request = Request("PUT", self._root, json=body, silence=0 if source is None else None)
        return await self._transport.fetch(Description, request)

    async def describe(self) -> Description:
        """Tells the workspace's size, and what its scripts may use."""
        return await self._transport.fetch(Description, Request("GET", self._root))

    async def delete(self) -> None:
        """Deletes the whole workspace, with its history and snapshots. Nothing brings it back."""
        await self._transport.read(Request("DELETE", self._root))

    async def set_grants(self, *, hosts: Sequence[str] | None, secrets: Sequence[str] | None) -> None:
        """Says which of the server's hosts and secrets the workspace may use. None is all of them."""
        await self._transport.read(Request("PUT", f"{self._root}/grants", json={"hosts": hosts, "secrets": secrets}))

    async def create_token(self, access: Access, *, expires_in: float | None = None) -> Token:
        """Makes a token that opens this workspace alone, for `expires_in` seconds: by default an hour."""
        body = without_none(access=access, expiresIn=expires_in)
        return await self._transport.fetch(Token, Request("POST", f"{self._root}/tokens", json=body))

    async def revoke_tokens(self) -> None:
        """Revokes every token that has been made for the workspace."""
        await self._transport.read(Request("DELETE", f"{self._root}/tokens"))
