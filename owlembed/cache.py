"""Keeps what was read and worked out of a large ontology, for as long as its files' content is the same.

Entries are pickles, in uncompressed zip files for their checksums, so they live only in the user's own
cache folder. Nothing is lost with one.
"""

import hashlib
import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from platformdirs import user_cache_path

from owlembed.runtime import paused_gc, replacing

VARIABLE = "OWLEMBED_CACHE"
SMALLEST, _MOST_ENTRIES = 200_000, 8


def _hash(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:24]


def _stamp(path: Path) -> tuple[str, int, int]:
    found = path.stat()
    return str(path), found.st_size, found.st_mtime_ns


def _code() -> object:
    """All that decides what an entry holds and how it is laid out, apart from the ontology."""
    libraries = [
        Path(str(spec.origin)) for name in ("numpy", "scipy", "pyoxigraph") if (spec := find_spec(name))
    ]
    return sys.version, [_stamp(path) for path in (*sorted(Path(__file__).parent.rglob("*.py")), *libraries)]


def _content(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Packed(Mapping[str, Any]):
    """A mapping whose values are unpickled when they are first asked for."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._packed = {key: pickle.dumps(value) for key, value in values.items()}
        self._open: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        if key not in self._open:
            self._open[key] = pickle.loads(self._packed[key])
        return self._open[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)


class Entry:
    """The parts that are kept for one way of opening one file."""

    def __init__(self, path: Path, ignore_imports: bool) -> None:
        chosen = os.environ.get(VARIABLE)
        self.root = None if chosen == "off" else Path(chosen or user_cache_path("owlembed"))
        self.name = _hash((str(path), str(path.resolve()), ignore_imports))
        self._opened, self._key = time.time_ns(), ""
        self.settings: object = None
        """Anything else that the reading depended on."""

    def _path(self, part: str) -> Path:
        assert self.root
        return self.root / f"entry-{self.name}" / f"{self._key}{part}.zip"

    def _state(self, files: list[Path], folders: list[Path]) -> str:
        """An import may be found beside its importer, so the other files there count too."""
        beside = [
            _stamp(path)
            for folder in folders
            for path in sorted(folder.iterdir())
            if path.is_file() and path not in files
        ]
        return _hash((_code(), list(map(_content, files)), beside)) + "-"

    def open(self) -> Any:
        """The ontology that `start` stored, if its files are as they were."""
        with suppress(OSError):
            if sources := self.get("sources"):
                self._key, self.settings = self._state(*sources[:2]), sources[2]
        found = self.get("ontology") if self._key else None
        self._key = self._key if found else ""
        return found

    @property
    def started(self) -> bool:
        return bool(self._key)

    def start(self, files: list[Path], folders: list[Path], ontology: Callable[[], object]) -> None:
        """Replace what the entry held, unless the files are small, or have changed since they were read."""
        with suppress(OSError):
            if not self.root or sum(path.stat().st_size for path in files) < SMALLEST:
                return
            key = self._state(files, folders)
            if any(path.stat().st_ctime_ns >= self._opened for path in files):
                return
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder = self._path("").parent
            for old in [
                folder,
                *sorted(self.root.glob("entry-*"), key=os.path.getmtime)[: 1 - _MOST_ENTRIES],
            ]:
                shutil.rmtree(old, ignore_errors=True)
            folder.mkdir(mode=0o700)
            self.put("sources", (files, folders, self.settings))
            self._key = key
            self.put("ontology", ontology())

    def get(self, part: str) -> Any:
        if not self.root:
            return None
        with suppress(OSError, BadZipFile, EOFError), paused_gc(), ZipFile(self._path(part)) as archive:
            return pickle.loads(archive.read(part))
        return None

    def put(self, part: str, value: object) -> None:
        with suppress(OSError), replacing(self._path(part)) as draft, ZipFile(draft, "w") as archive:
            archive.writestr(part, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
