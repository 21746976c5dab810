"""Puts names and paths into URLs, so that the server gets them as they were given."""

import os
from collections.abc import Iterable
from pathlib import PurePath
from urllib.parse import quote

Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]


def absolute(path: Path) -> str:
    """Starts a relative path at /workspace."""
    text = path.as_posix() if isinstance(path, PurePath) else os.fspath(path)
    if not text:
        raise ValueError('the path is empty: "." is /workspace')
    return text if text.startswith("/") else "/workspace/" + text


def all_absolute(paths: Paths | None) -> list[str] | None:
    if paths is None:
        return None
    if isinstance(paths, str | os.PathLike):
        return [absolute(paths)]
    listed = [absolute(path) for path in paths]
    if not listed:
        raise ValueError("paths is empty: None stands for all")
    return listed


def escape(text: str, safe: str = "") -> str:
    return quote(text, safe=safe, errors="surrogateescape")


def escape_name(name: str) -> str:
    """Makes one segment of a URL."""
    if not name:
        raise ValueError("the name is empty")
    if name in (".", ".."):
        return name.replace(".", "%2E")
    return escape(name)


def escape_path(path: Path) -> str:
    """Makes the end of a URL."""
    parts = absolute(path).split("/")
    names = [part for part in parts if part not in ("", ".")]
    if parts[-1] in ("", "."):  # it must be a directory
        names.append("")
    # Only the server can resolve "..", which may follow a symlink. As a segment of the URL it would lead to
    # another route, so such a path goes as a single segment.
    if names == [".."]:
        return escape_name("..")
    return escape("/".join(names), safe="" if ".." in names else "/")
