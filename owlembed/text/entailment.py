"""An entailment model: whether one text follows from another."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from owlembed.support.errors import ModelError
from owlembed.support.progress import SILENT, Progress
from owlembed.text.models import ENTAILMENT, ModelFiles, find_model
from owlembed.text.store import Store

_MOST_TOKENS, _BATCH = 112, 16
_VERDICTS = ("entailment", "neutral", "contradiction")


class Entailment:
    """The model is loaded only for a pair of texts whose verdict is not stored."""

    def __init__(self, files: ModelFiles, device: str = "auto") -> None:
        self.files, self.device = files, device
        self._store = Store(f"{files.fingerprint}-verdicts{_MOST_TOKENS}")

    @property
    def name(self) -> str:
        return self.files.name

    def verdicts(self, pairs: Sequence[tuple[str, str]], progress: Progress = SILENT) -> NDArray[np.float32]:
        """For each (premise, hypothesis), the log-probabilities of entailment, neither and contradiction."""
        if not pairs:
            return np.zeros((0, len(_VERDICTS)), np.float32)
        texts = [json.dumps(pair) for pair in pairs]
        return self._store.rows(texts, self._compute, f"Reading the candidates with {self.name}", progress)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, list[int]]:
        """The tokenizer, the model, and which of its outputs is each verdict."""
        tokenizer, model = self.files.load("AutoModelForSequenceClassification", self.device)
        outputs = {label.lower(): int(number) for number, label in model.config.id2label.items()}
        if not outputs.keys() >= set(_VERDICTS):
            raise ModelError(
                f"{self.name} is no entailment model: its labels are {', '.join(outputs)}, "
                f"and not {', '.join(_VERDICTS)}"
            )
        return tokenizer, model, [outputs[verdict] for verdict in _VERDICTS]

    def _compute(self, texts: list[str]) -> NDArray[np.float32]:
        tokenizer, model, outputs = self._loaded
        results = []
        with torch.inference_mode():
            for start in range(0, len(texts), _BATCH):
                premises, hypotheses = map(
                    list, zip(*map(json.loads, texts[start : start + _BATCH]), strict=True)
                )
                tokens = tokenizer(
                    premises,
                    hypotheses,
                    padding=True,
                    truncation=True,
                    max_length=_MOST_TOKENS,
                    return_tensors="pt",
                ).to(model.device)
                results.append(model(**tokens).logits[:, outputs].float().log_softmax(1).cpu())
        return torch.cat(results).numpy()


def find_entailment(name: str | None = None, device: str = "auto") -> Entailment | None:
    """The model with this name or folder. Without one, the default if it was downloaded."""
    files = find_model(ENTAILMENT, name)
    return Entailment(files, device) if files else None
