"""The folder's lock, and replacing its list as a whole or not at all.

The new files are written to `.incoming`, and the old ones moved to `.outgoing`. Moving the new manifest
into place is the commit. Whoever takes the lock next undoes a swap that was cut off before it, and
finishes one that was cut off after it.
"""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from owlembed.review.manifest import MANIFEST
from owlembed.support.errors import OwlembedError

LOCK, INCOMING, OUTGOING = ".lock", ".incoming", ".outgoing"
_SECONDS_TO_WAIT = 60


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One command at a time changes a folder. Within a thread this may be nested."""
    try:
        with FileLock((folder / LOCK).resolve(), _SECONDS_TO_WAIT, is_singleton=True):
            _settle(folder)
            yield
    except Timeout:
        raise OwlembedError(f"another command is writing to {folder}; try again when it is done") from None


def recover(folder: Path) -> None:
    """For a reader that takes no lock."""
    if (folder / INCOMING).is_dir():
        with locked(folder):
            pass


def _move(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)


def _files_in(stage: Path) -> list[Path]:
    return [path.relative_to(stage) for path in sorted(stage.rglob("*")) if path.is_file()]


def _settle(folder: Path) -> None:
    incoming, outgoing = folder / INCOMING, folder / OUTGOING
    if not incoming.is_dir():
        return
    if (incoming / MANIFEST).exists():
        for name in _files_in(outgoing):
            if not (folder / name).exists():  # or it was saved again since
                _move(outgoing / name, folder / name)
        for name in _files_in(incoming):
            if name != Path(MANIFEST):  # it goes last, since it marks the swap as not committed
                (incoming / name).unlink()
    else:
        for name in _files_in(incoming):
            if not (folder / name).exists():
                _move(incoming / name, folder / name)
    shutil.rmtree(outgoing, ignore_errors=True)
    shutil.rmtree(incoming)


def swap(folder: Path, files: Mapping[str, bytes], old_names: list[str]) -> None:
    """Put `files`, the manifest among them, in the place of the old ones. The caller holds the lock."""
    incoming = folder / INCOMING
    try:
        for name in sorted(files, key=lambda name: name != MANIFEST):
            (incoming / name).parent.mkdir(parents=True, exist_ok=True)
            (incoming / name).write_bytes(files[name])
            if (folder / name).is_file():
                shutil.copymode(folder / name, incoming / name)
        for name in dict.fromkeys([*old_names, *files]):
            if name != MANIFEST and (folder / name).exists():
                _take_out(folder, name)
        _move(incoming / MANIFEST, folder / MANIFEST)
    finally:
        _settle(folder)


def _take_out(folder: Path, name: str) -> None:
    try:
        _move(folder / name, folder / OUTGOING / name)
    except PermissionError:  # Windows does not move a file that Excel has open
        raise OwlembedError(
            f"{folder / name} cannot be replaced; close it in the program that has it open, and try again"
        ) from None
