"""A sentence encoder: one vector for each text."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from owlembed.support.progress import SILENT, Progress
from owlembed.text.models import ENCODER, ModelFiles, find_model
from owlembed.text.store import Store

_MOST_TOKENS, _BATCH = 64, 32


class Encoder:
    """The mean of a transformer's token vectors. The model is loaded only for a text that is not stored."""

    def __init__(self, files: ModelFiles, device: str = "auto") -> None:
        self.files, self.device = files, device
        self.fingerprint = f"{files.fingerprint}-mean{_MOST_TOKENS}"
        self._store = Store(self.fingerprint)

    @property
    def name(self) -> str:
        return self.files.name

    def encode(self, texts: Sequence[str], progress: Progress = SILENT) -> NDArray[np.float32]:
        """(texts, width), with rows of length 1."""
        return self._store.rows(
            texts, self._compute, f"Reading names and definitions with {self.name}", progress
        )

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return self.files.load("AutoModel", self.device)

    def _compute(self, texts: list[str]) -> NDArray[np.float32]:
        tokenizer, model = self._loaded
        vectors = []
        with torch.inference_mode():
            for start in range(0, len(texts), _BATCH):
                tokens = tokenizer(
                    texts[start : start + _BATCH],
                    padding=True,
                    truncation=True,
                    max_length=_MOST_TOKENS,
                    return_tensors="pt",
                ).to(model.device)
                states = model(**tokens).last_hidden_state.float()
                vectors.append((states * tokens["attention_mask"][..., None]).sum(1).cpu())
        return torch.nn.functional.normalize(torch.cat(vectors)).numpy()


def find_encoder(name: str | None = None, device: str = "auto") -> Encoder | None:
    """The encoder with this name or folder. Without one, the default if it was downloaded."""
    files = find_model(ENCODER, name)
    return Encoder(files, device) if files else None
