"""The log, undo and snapshots."""

from typing import Any

from .._http.transport import Request, without_none
from .._paths import Path, Paths, absolute, all_absolute, escape, escape_name, escape_path
from .._results import Blame, Command, Snapshot
from .base import Routes, positive_or_none


class HistoryRoutes(Routes):
    async def log(self, *, limit: int | None = None) -> list[Command]:
        """Lists the commands, the latest first: by default 100."""
        query = {"limit": positive_or_none("limit", limit)}
        return await self._transport.fetch(list[Command], Request("GET", f"{self._root}/log", query))

    async def diff(
        self, id: int | None = None, *, paths: Paths | None = None, stat: bool = False, root: Path | None = None
    ) -> str:
        """Returns what a command changed, as a patch: by default the latest that changed something.

        `paths` keeps to the changes at and below them, `stat` gives counts of lines, and names start at `root`.
        A byte that is not UTF-8 comes as a surrogate escape, which `write_file` turns back.
        """
        return await self._diff(f"{self._root}/diff", {"id": positive_or_none("id", id)}, paths, stat, root)

    async def blame(self, path: Path) -> Blame:
        """Tells which command wrote each line of a text file."""
        return await self._transport.fetch(Blame, Request("GET", f"{self._root}/blame/{escape_path(path)}"))

    async def undo(self, id: int | None = None, *, paths: Paths | None = None, force: bool = False) -> Command:
        """Takes a command back: by default the latest that is not undone. With `paths`, only its changes there.

        If later commands have changed the same files it raises ConflictError, unless `force` is set.
        """
        body = without_none(id=positive_or_none("id", id), paths=all_absolute(paths), force=force)
        return await self._transport.fetch(Command, Request("POST", f"{self._root}/undo", json=body))

    def review_url(self, token: str) -> str:
        """Returns the URL of the review page, for a browser. It holds `token`, so give one from `create_token`."""
        return f"{self._url()}/ui/#token={escape(token)}"

    async def list_snapshots(self) -> list[Snapshot]:
        """Lists the snapshots."""
        return await self._transport.fetch(list[Snapshot], Request("GET", f"{self._root}/snapshots"))

    async def create_snapshot(self, name: str) -> None:
        """Keeps the present state of the files under a name."""
        await self._transport.read(Request("PUT", self._snapshot(name)))

    async def delete_snapshot(self, name: str) -> None:
        """Drops a snapshot."""
        await self._transport.read(Request("DELETE", self._snapshot(name)))

    async def restore_snapshot(self, name: str) -> Command:
        """Makes the files what they were, as a command that can be undone."""
        return await self._transport.fetch(Command, Request("POST", f"{self._snapshot(name)}/restore"))

    async def diff_snapshot(
        self,
        name: str,
        *,
        to: str | None = None,
        paths: Paths | None = None,
        stat: bool = False,
        root: Path | None = None,
    ) -> str:
        """Compares a snapshot with the present, or with the snapshot `to`. The rest is as for `diff`."""
        return await self._diff(f"{self._snapshot(name)}/diff", {"to": to}, paths, stat, root)

    async def _diff(
        self, target: str, query: dict[str, Any], paths: Paths | None, stat: bool, root: Path | None
    ) -> str:
        options = {"path": all_absolute(paths), "stat": stat, "root": None if root is None else absolute(root)}
        patch = await self._transport.read(Request("GET", target, query | options))
        return patch.decode(errors="surrogateescape")

    def _snapshot(self, name: str) -> str:
        return f"{self._root}/snapshots/{escape_name(name)}"
