"""The state of a run that is under way, so that an interrupted one goes on where it was."""

import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from owlembed.support.files import replacing
from owlembed.support.progress import Progress

PATTERN = "checkpoint-*.safetensors"
SECONDS = 20.0
State = tuple[dict[str, Tensor], dict[str, Any]]


class Checkpoint:
    def __init__(self, folder: Path | None, run: object, progress: Progress) -> None:
        """`run` says all that decides the result. Only a run that says the same resumes from here."""
        key = hashlib.sha256(repr(run).encode()).hexdigest()[:16]
        self.path = folder and folder / PATTERN.replace("*", key)
        self.progress, self._last = progress, time.monotonic()

    def load(self) -> State | None:
        if not (self.path and self.path.exists()):
            return None
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                state = (
                    {name: file.get_tensor(name) for name in list(file.keys())},
                    json.loads(file.metadata()["notes"]),
                )
        except safetensors.SafetensorError:
            self.progress.note(f"{self.path} is damaged; training from the start")
            return None
        self.progress.note(f"resuming from {self.path}")
        return state

    def offer(self, state: Callable[[], State], always: bool = False) -> None:
        """Save the state if enough work has been done since the last time."""
        if self.path and (always or time.monotonic() - self._last >= SECONDS):
            tensors, notes = state()
            with replacing(self.path) as draft:
                safetensors.torch.save_file(tensors, draft, {"notes": json.dumps(notes)})
            self._last = time.monotonic()
