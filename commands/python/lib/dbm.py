"""Files of keys and values, as module shelve needs, kept in SQLite as CPython's own are."""

import os
import sqlite3
from collections.abc import Iterator, MutableMapping
from contextlib import AbstractContextManager
from urllib.parse import quote

error = (OSError, sqlite3.Error)


def _encoded(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data


class _Database(MutableMapping[bytes, bytes], AbstractContextManager["_Database"]):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run, self.close = connection.execute, connection.close

    def __getitem__(self, key: str | bytes) -> bytes:
        for (value,) in self._run("SELECT value FROM Dict WHERE key = ?", [_encoded(key)]):
            return bytes(value)
        raise KeyError(key)

    def __setitem__(self, key: str | bytes, value: str | bytes) -> None:
        self._run("REPLACE INTO Dict VALUES (?, ?)", [_encoded(key), _encoded(value)])

    def __delitem__(self, key: str | bytes) -> None:
        if not self._run("DELETE FROM Dict WHERE key = ?", [_encoded(key)]).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[bytes]:
        return iter([key for (key,) in self._run("SELECT key FROM Dict")])

    def __len__(self) -> int:
        return int(self._run("SELECT count(*) FROM Dict").fetchone()[0])

    def __exit__(self, *exception: object) -> None:
        self.close()


def open(file: str | os.PathLike[str], flag: str = "r", mode: int = 0o666) -> _Database:
    """Open a file to read (r), to write (w), to write and perhaps create (c), or emptied (n)."""
    flags = {"r": os.O_RDONLY, "w": os.O_RDWR, "c": os.O_RDWR | os.O_CREAT, "n": os.O_RDWR | os.O_CREAT | os.O_TRUNC}
    if flag not in flags:
        raise ValueError(f"Flag must be one of 'r', 'w', 'c', or 'n', not {flag!r}")
    os.close(os.open(file, flags[flag], mode))
    connection = sqlite3.connect(f"file:{quote(os.path.abspath(file))}?mode={'ro' if flag == 'r' else 'rw'}", uri=True, autocommit=True)
    if flag != "r":
        connection.execute("CREATE TABLE IF NOT EXISTS Dict (key BLOB UNIQUE NOT NULL, value BLOB NOT NULL)")
    return _Database(connection)
