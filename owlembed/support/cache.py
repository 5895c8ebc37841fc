"""Keeps what was read and worked out of a large ontology, for as long as its files' content is the same.

Entries are pickles, so one is opened only if nobody but the user can have written it.
"""

import hashlib
import marshal
import os
import pickle
import re
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from owlembed.support.files import replacing
from owlembed.support.process import is_off, paused_gc

VARIABLE = "OWLEMBED_CACHE"
SMALLEST, _MOST_ENTRIES = 200_000, 8
_ON = {"", "on", "1", "true", "yes"}
_ENTRY_NAME = re.compile(r"entry-[0-9a-f]{24}")
_SOURCES = "sources"
_ALIGNMENT = 64


def cache_root() -> Path | None:
    """None if the cache is off."""
    chosen = os.environ.get(VARIABLE, "").strip()
    if is_off(chosen):
        return None
    return user_cache_path("owlembed") if chosen.lower() in _ON else Path(chosen).expanduser()


def _hash(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:24]


def _stamp(path: Path) -> tuple[str, int, int]:
    found = path.stat()
    return str(path), found.st_size, found.st_mtime_ns


@cache
def _code() -> str:
    """All that decides what an entry holds and how it is laid out, apart from the ontology."""
    libraries = [
        Path(str(spec.origin)) for name in ("numpy", "scipy", "pyoxigraph") if (spec := find_spec(name))
    ]
    files = *sorted(Path(__file__).parents[1].rglob("*.py")), *libraries
    return _hash((sys.version, list(map(_stamp, files))))


def _size(files: list[Path]) -> int:
    return sum(path.stat().st_size for path in files)


def _content(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_private(path: Path, status: os.stat_result) -> bool:
    """Whether only the user can write to it. On Windows that is known only of the user's own profile."""
    if sys.platform == "win32":
        return path.resolve().is_relative_to(Path.home().resolve())
    others_write = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return status.st_uid == os.geteuid() and not others_write and not stat.S_ISLNK(status.st_mode)


def _dump(value: object, path: Path) -> None:
    """The pickle, then the arrays that it refers to, each aligned; then their sizes, number and checksum."""
    arrays: list[pickle.PickleBuffer] = []
    blocks = [memoryview(pickle.dumps(value, 5, buffer_callback=arrays.append)), *(a.raw() for a in arrays)]
    padded = [piece for block in blocks for piece in (block, bytes(-len(block) % _ALIGNMENT))]
    checksum = 0
    with path.open("wb") as file:
        path.chmod(0o600)
        for piece in (*padded, np.array([*map(len, blocks), len(blocks)], np.int64).tobytes()):
            checksum = zlib.crc32(piece, checksum)
            file.write(piece)
        file.write(np.int64(checksum).tobytes())


def _load(path: Path) -> Any:
    """The arrays stay in the file's own pages, uncopied. Raises ValueError if damaged or not private."""
    with path.open("rb") as file:
        statuses = path.parent.lstat(), path.lstat(), os.fstat(file.fileno())
        if not all(_is_private(path, status) for status in statuses):
            raise ValueError(path)
        words = np.memmap(file, np.int64, "c")
    if zlib.crc32(words[:-1].data) != words[-1]:
        raise ValueError(path)
    count = words[-2]
    data, sizes = words.data.cast("B"), words[-2 - count : -2]
    starts = np.cumsum([0, *(sizes + -sizes % _ALIGNMENT)])
    first, *arrays = (data[start : start + size] for start, size in zip(starts, sizes, strict=False))
    return pickle.loads(first, buffers=arrays)


def _is_entry(folder: Path) -> bool:
    named = _ENTRY_NAME.fullmatch(folder.name) and not folder.is_symlink()
    return bool(named) and os.path.isfile(folder / f"{_SOURCES}.pickle")


def _delete(folder: Path) -> None:
    """Only the files that an entry consists of. The folder stays if it holds others."""
    with suppress(OSError):
        for path in (*folder.glob("*.pickle"), *folder.glob(".*.pickle.*.tmp")):
            path.unlink()
        folder.rmdir()


class Packed(Mapping[str, Any]):
    """A mapping whose values are unpacked when they are first asked for.

    They must be of built-in types, which `marshal` writes several times as fast as `pickle` does.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._packed = {key: np.frombuffer(marshal.dumps(value), np.uint8) for key, value in values.items()}
        self._open: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        if key not in self._open:
            self._open[key] = marshal.loads(self._packed[key].data)
        return self._open[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)


class Entry:
    """The parts that are kept for one way of opening one file, with one installation of owlembed."""

    def __init__(self, path: Path, options: object) -> None:
        self.source = path.parent.resolve() / path.name
        self.folder = None
        if root := cache_root():
            self.folder = root / f"entry-{_hash((str(self.source), str(path.resolve()), options, _code()))}"
        self._opened, self._key = time.time_ns(), ""
        self.settings: object = None
        """Anything else that the reading depended on."""

    def _state(self, files: list[Path], folders: list[Path]) -> str:
        """An import may be found beside its importer, so the other files there count too."""
        beside = [
            _stamp(path)
            for folder in folders
            for path in sorted(folder.iterdir())
            if path.is_file() and path not in files
        ]
        return _hash((list(map(_content, files)), beside)) + "-"

    def open(self) -> Any:
        """The ontology that `start` stored, if its files are as they were."""
        if not (sources := self.get(_SOURCES)):
            return None
        files, folders, key, size, self.settings = sources
        # The files are hashed meanwhile, on another core.
        with suppress(OSError), ThreadPoolExecutor(1) as pool:
            if _size(files) != size:  # as after most edits
                return None
            state = pool.submit(self._state, files, folders)
            found = self.get(key + "ontology")
            if found and state.result() == key:
                self._key = key
                return found
        return None

    @property
    def started(self) -> bool:
        return bool(self._key)

    def start(self, files: list[Path], folders: list[Path], ontology: Callable[[], object]) -> None:
        """Replace what the entry held, unless the files are small, or have changed since they were read."""
        with suppress(OSError):
            if not self.folder or _size(files) < SMALLEST:
                return
            key = self._state(files, folders)
            if any(path.stat().st_ctime_ns >= self._opened for path in files):
                return
            self._make_room(self.folder)
            self.put(_SOURCES, (files, folders, key, _size(files), self.settings))
            self._key = key
            self.put("ontology", ontology())

    def _make_room(self, folder: Path) -> None:
        """Raises OSError if something that is not an entry is in the way."""
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not folder.is_symlink():
            _delete(folder)
        oldest_first = sorted(filter(_is_entry, folder.parent.iterdir()), key=os.path.getmtime)
        for old in oldest_first[: 1 - _MOST_ENTRIES]:
            _delete(old)
        folder.mkdir(mode=0o700)

    def get(self, part: str) -> Any:
        if self.folder:
            with suppress(OSError, ValueError), paused_gc():
                return _load(self.folder / f"{self._key}{part}.pickle")
        return None

    def put(self, part: str, value: object) -> None:
        if self.folder and self.folder.is_dir():  # or another process has made room meanwhile
            with suppress(OSError), replacing(self.folder / f"{self._key}{part}.pickle") as draft:
                _dump(value, draft)
