"""Key and value files, as shelve uses. They are SQLite files, which native Python also makes by default."""

import os
import sqlite3
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Self

type _Name = str | bytes | os.PathLike[str]

error = (OSError, sqlite3.Error)

_MODES = {"r": "ro", "w": "rw", "c": "rwc", "n": "rwc"}


def _as_bytes(value: str | bytes) -> bytes:
    return value.encode() if isinstance(value, str) else value


class _Database(MutableMapping[str | bytes, bytes]):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __getitem__(self, key: str | bytes) -> bytes:
        for (value,) in self._connection.execute("SELECT value FROM Dict WHERE key = ?", [_as_bytes(key)]):
            return bytes(value)
        raise KeyError(key)

    def __setitem__(self, key: str | bytes, value: str | bytes) -> None:
        self._connection.execute("REPLACE INTO Dict VALUES (?, ?)", [_as_bytes(key), _as_bytes(value)])

    def __delitem__(self, key: str | bytes) -> None:
        if not self._connection.execute("DELETE FROM Dict WHERE key = ?", [_as_bytes(key)]).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[bytes]:
        return iter([key for (key,) in self._connection.execute("SELECT key FROM Dict")])

    def __len__(self) -> int:
        return int(self._connection.execute("SELECT count(*) FROM Dict").fetchone()[0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()


def open(file: _Name, flag: str = "r", mode: int = 0o666) -> _Database:
    """Open a database to read (r) or to write (w), making it if it is missing (c) or in any case (n)."""
    if flag not in _MODES:
        raise ValueError(f"Flag must be one of 'r', 'w', 'c', or 'n', not {flag!r}")
    path = Path(os.fsdecode(file)).absolute()
    if flag == "n":
        path.unlink(missing_ok=True)
    if flag in "cn" and not path.exists():
        path.touch(mode)
    connection = sqlite3.connect(f"{path.as_uri()}?mode={_MODES[flag]}", uri=True, autocommit=True)
    if flag != "r":
        connection.execute("CREATE TABLE IF NOT EXISTS Dict (key BLOB UNIQUE NOT NULL, value BLOB NOT NULL)")
    return _Database(connection)
