"""Keeps what a text model made of each text, by the text's hash, so an edit costs only what changed."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

import numpy as np
from numpy.typing import NDArray

from owlembed.support.cache import cache_root
from owlembed.support.progress import SILENT, Progress

_BATCH = 512
"""Results are stored after each batch, so an interrupted run resumes."""


class Store:
    """A row of numbers for each text. Without a cache folder that can be written, they last for the run."""

    def __init__(self, name: str) -> None:
        """`name` tells apart all that decides a result: the model's files, and how they are used."""
        root = cache_root()
        self._path = root / f"text-{name}.sqlite" if root else None
        self._known: dict[bytes, bytes] = {}

    def rows(
        self,
        texts: Sequence[str],
        compute: Callable[[list[str]], NDArray[np.float32]],
        task: str,
        progress: Progress = SILENT,
    ) -> NDArray[np.float32]:
        """(texts, width), for at least one text. `compute` gets the new ones, sorted by length."""
        keys = {text: hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts}
        self._read([key for key in keys.values() if key not in self._known])
        missing = sorted((text for text, key in keys.items() if key not in self._known), key=len)
        for start in range(0, len(missing), _BATCH):
            progress.step(task, start, len(missing))
            batch = missing[start : start + _BATCH]
            results = compute(batch).astype(np.float16)
            self._write({keys[text]: row.tobytes() for text, row in zip(batch, results, strict=True)})
        flat = np.frombuffer(b"".join(self._known[keys[text]] for text in texts), np.float16)
        return flat.reshape(len(texts), -1).astype(np.float32)

    def _open(self) -> "closing[sqlite3.Connection]":
        assert self._path
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(self._path)
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        return closing(database)

    def _read(self, keys: list[bytes]) -> None:
        if not (self._path and keys):
            return
        with suppress(OSError, sqlite3.Error), self._open() as database:
            for key in keys:
                self._known.update(database.execute("SELECT key, value FROM results WHERE key = ?", [key]))

    def _write(self, results: dict[bytes, bytes]) -> None:
        self._known.update(results)
        if not self._path:
            return
        with suppress(OSError, sqlite3.Error), self._open() as database, database:
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", results.items())
