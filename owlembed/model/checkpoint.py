"""The state of a run that is under way, so that an interrupted one goes on where it was."""

import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch

from owlembed.model.folder import CHECKPOINTS, Tensors, make_folder
from owlembed.support.files import replacing
from owlembed.support.progress import Progress

SECONDS = 20.0
State = tuple[Tensors, dict[str, Any]]
"""Tensors, and notes that JSON can hold."""


class Checkpoint:
    def __init__(self, folder: Path | None, run: object, progress: Progress) -> None:
        """`run` says all that decides the result. Only a run that says the same resumes from here."""
        key = hashlib.sha256(repr(run).encode()).hexdigest()[:16]
        self.path = folder / CHECKPOINTS.replace("*", key) if folder else None
        self.progress, self._last = progress, time.monotonic()

    def load(self) -> State | None:
        if not (self.path and self.path.exists()):
            return None
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                # Copies, since Windows would not let the file be replaced while a tensor maps it.
                tensors = {name: file.get_tensor(name).clone() for name in list(file.keys())}
                notes = json.loads(file.metadata()["notes"])
        except safetensors.SafetensorError:
            self.progress.note(f"{self.path} is damaged; training from the start")
            return None
        self.progress.note(f"resuming from {self.path}")
        return tensors, notes

    def offer(self, state: Callable[[], State]) -> None:
        """Save the state if enough work has been done since the last time."""
        if self.path and time.monotonic() - self._last >= SECONDS:
            tensors, notes = state()
            make_folder(self.path.parent)
            with replacing(self.path) as draft:
                safetensors.torch.save_file(tensors, draft, {"notes": json.dumps(notes)})
            self._last = time.monotonic()


def remove_checkpoints(folder: Path) -> None:
    for file in folder.glob(CHECKPOINTS):
        file.unlink(missing_ok=True)
