"""Finds the axioms that an OWL ontology is missing.

    ontology = owlembed.load("go.owl")
    model = owlembed.train(ontology, dim=200)
    suggestions = owlembed.suggest(ontology, model, top=200)
    owlembed.write_review(suggestions, ontology, "review")

Names are imported on first use, so reading and reasoning never load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from owlembed.errors import OwlembedError as OwlembedError
    from owlembed.evaluation.heldout import evaluate as evaluate
    from owlembed.evaluation.heldout import holdout as holdout
    from owlembed.evaluation.later import evaluate_later as evaluate_later
    from owlembed.model import Model as Model
    from owlembed.model import combine as combine
    from owlembed.model import load_model as load_model
    from owlembed.ontology import Ontology as Ontology
    from owlembed.ontology import load as load
    from owlembed.review.folder import write_review as write_review
    from owlembed.runtime import Progress as Progress
    from owlembed.settings import Settings as Settings
    from owlembed.suggestions.results import Suggestion as Suggestion
    from owlembed.suggestions.results import Suggestions as Suggestions
    from owlembed.suggestions.suggest import suggest as suggest
    from owlembed.training.train import train as train
    from owlembed.training.update import update as update
else:
    _MODULES = {
        "OwlembedError": "errors",
        "evaluate": "evaluation.heldout",
        "holdout": "evaluation.heldout",
        "evaluate_later": "evaluation.later",
        "Model": "model",
        "load_model": "model",
        "Ontology": "ontology",
        "load": "ontology",
        "write_review": "review.folder",
        "open_review": "review.session",
        "forget": "forgetting.forget",
        "enhance": "enhancement",
        "Progress": "runtime",
        "Settings": "settings",
        "Suggestion": "suggestions.results",
        "Suggestions": "suggestions.results",
        "suggest": "suggestions.suggest",
        "train": "training.train",
        "update": "training.update",
        "combine": "model",
        "compare": "evaluation.comparison",
        "evaluate_complex": "evaluation.complex",
        "complex_axioms": "evaluation.complex_set",
        "tune": "training.tuning",
        "export": "vectors",
        "plot_boxes": "plotting.boxes",
        "plot_curves": "plotting.curves",
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'owlembed' has no attribute {name!r}")
        return getattr(import_module(f"owlembed.{_MODULES[name]}"), name)
