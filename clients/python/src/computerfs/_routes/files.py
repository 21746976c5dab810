"""Files, directories and archives."""

from .._http.body import Content
from .._http.transport import Request
from .._paths import Path, escape_path
from .._results import Edit, File
from .._streams import AsyncDownload, opens
from .base import Routes


class FileRoutes(Routes):
    async def read_file(self, path: Path) -> bytes:
        """Returns a whole file."""
        return await self._transport.read(Request("GET", self._at("files", path)))

    async def read_text(self, path: Path, *, encoding: str = "utf-8", errors: str = "strict") -> str:
        """Returns a whole file as text, with its line ends as they are."""
        content = await self.read_file(path)
        return content.decode(encoding, errors)

    @opens
    async def open_file(self, path: Path) -> AsyncDownload:
        """Gives a file of any size as a stream, as it was when the call began."""
        return AsyncDownload(await self._transport.open(Request("GET", self._at("files", path))))

    async def write_file(self, path: Path, content: Content) -> Edit:
        """Replaces a file's content in one step, and makes its directories.

        `content` is text, which goes as UTF-8, or bytes, or a stream: a binary file or an iterable of bytes.
        If a stream fails, its error is raised, and the old content stays.
        """
        return await self._upload(self._at("files", path), content)

    async def remove(self, path: Path, *, recursive: bool = False) -> Edit:
        """Removes a file or an empty directory, or with `recursive` a directory and all that it holds."""
        return await self._transport.fetch(Edit, Request("DELETE", self._at("files", path), {"recursive": recursive}))

    async def stat(self, path: Path, *, follow_symlinks: bool = True) -> File:
        """Describes a file."""
        query = {"nofollow": not follow_symlinks}
        return await self._transport.fetch(File, Request("GET", self._at("stat", path), query))

    async def list_dir(self, path: Path = ".") -> list[File]:
        """Lists a directory."""
        return await self._transport.fetch(list[File], Request("GET", self._at("dirs", path)))

    async def mkdir(self, path: Path, *, recursive: bool = False) -> Edit:
        """Makes a directory. `recursive` makes its parents too, and accepts one that is there."""
        return await self._transport.fetch(Edit, Request("PUT", self._at("dirs", path), {"recursive": recursive}))

    @opens
    async def open_archive(self, path: Path = ".") -> AsyncDownload:
        """Gives a tree as a stream of tar. Its header "computerfs-left-out" counts the paths that it lacks."""
        return AsyncDownload(await self._transport.open(Request("GET", self._at("archive", path))))

    async def unpack_archive(self, path: Path, tar: Content) -> Edit:
        """Unpacks a tar into a directory, as one command. `tar` is bytes or a stream, as for `write_file`."""
        if isinstance(tar, str):
            raise TypeError("tar is the archive's content, not its name: open the file in binary mode")
        return await self._upload(self._at("archive", path), tar)

    async def _upload(self, target: str, content: Content) -> Edit:
        if content is None:  # it would empty the file
            raise TypeError("the content is None")
        return await self._transport.fetch(Edit, Request("PUT", target, content=content))

    def _at(self, route: str, path: Path) -> str:
        return f"{self._root}/{route}/{escape_path(path)}"
