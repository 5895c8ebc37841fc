"""Tells cheaply whether files have changed."""

import time
import zlib
from collections.abc import Iterable
from pathlib import Path

# File times are this coarse on some systems, so a second edit soon after a first may not show in them.
_TIME_GRAIN_NS = 2_000_000_000


class _Seen:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.status = self._status()
        self.checksum = self._checksum() if self._is_recent() else None

    def _status(self) -> tuple[int, ...]:
        try:
            found = self.path.stat()
        except OSError:
            return ()
        return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino

    def _is_recent(self) -> bool:
        return bool(self.status) and abs(time.time_ns() - self.status[0]) < _TIME_GRAIN_NS

    def _checksum(self) -> int | None:
        try:
            return zlib.crc32(self.path.read_bytes())
        except OSError:
            return None

    def changed(self) -> bool:
        if self._status() != self.status:
            return True
        if self.checksum is None:
            return False
        settled = not self._is_recent()
        if self._checksum() != self.checksum:
            return True
        if settled:
            self.checksum = None
        return False


class Watch:
    """Remembers files as they are now. One that does not exist yet may be among them."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._seen: dict[Path, _Seen] = {}
        self.add(paths)

    @property
    def paths(self) -> set[Path]:
        return set(self._seen)

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path not in self._seen:
                self._seen[path] = _Seen(path)

    def changed(self) -> bool:
        return any(seen.changed() for seen in self._seen.values())
