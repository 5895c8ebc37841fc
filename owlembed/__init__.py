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
    from owlembed.changes import Change as Change
    from owlembed.changes import Finding as Finding
    from owlembed.changes import NewTerm as NewTerm
    from owlembed.changes import Reason as Reason
    from owlembed.changes import Suggestion as Suggestion
    from owlembed.embedding.settings import Settings as Settings
    from owlembed.experiments.comparison import compare as compare
    from owlembed.experiments.complex import evaluate_complex as evaluate_complex
    from owlembed.experiments.complex_set import complex_axioms as complex_axioms
    from owlembed.experiments.heldout import evaluate as evaluate
    from owlembed.experiments.heldout import holdout as holdout
    from owlembed.experiments.later import evaluate_later as evaluate_later
    from owlembed.experiments.tuning import tune as tune
    from owlembed.model.model import Model as Model
    from owlembed.model.model import combine as combine
    from owlembed.model.model import load_model as load_model
    from owlembed.model.train import train as train
    from owlembed.model.update import update as update
    from owlembed.ontology.loading import load as load
    from owlembed.ontology.ontology import Ontology as Ontology
    from owlembed.placement.requests import TermRequest as TermRequest
    from owlembed.placement.requests import read_requests as read_requests
    from owlembed.plotting.boxes import plot_boxes as plot_boxes
    from owlembed.plotting.curves import plot_curves as plot_curves
    from owlembed.review.apply import Applied as Applied
    from owlembed.review.apply import apply as apply
    from owlembed.review.folder import write_review as write_review
    from owlembed.review.session import open_review as open_review
    from owlembed.suggestions.results import Suggestions as Suggestions
    from owlembed.support.errors import OwlembedError as OwlembedError
    from owlembed.support.progress import Progress as Progress
    from owlembed.transform.enhancement import enhance as enhance
    from owlembed.transform.forgetting.forget import forget as forget
    from owlembed.vectors import export as export
    from owlembed.workspace import Workspace as Workspace
    from owlembed.workspace import check as check
    from owlembed.workspace import place as place
    from owlembed.workspace import suggest as suggest
else:
    _MODULES = {
        "read_requests": "placement.requests",
        "TermRequest": "placement.requests",
        "place": "workspace",
        "Applied": "review.apply",
        "apply": "review.apply",
        "check": "workspace",
        "OwlembedError": "support.errors",
        "evaluate": "experiments.heldout",
        "holdout": "experiments.heldout",
        "evaluate_later": "experiments.later",
        "Model": "model.model",
        "load_model": "model.model",
        "Ontology": "ontology.ontology",
        "load": "ontology.loading",
        "write_review": "review.folder",
        "open_review": "review.session",
        "forget": "transform.forgetting.forget",
        "enhance": "transform.enhancement",
        "Progress": "support.progress",
        "Settings": "embedding.settings",
        "Suggestion": "changes",
        "Suggestions": "suggestions.results",
        "suggest": "workspace",
        "Workspace": "workspace",
        "Change": "changes",
        "Finding": "changes",
        "NewTerm": "changes",
        "Reason": "changes",
        "train": "model.train",
        "update": "model.update",
        "combine": "model.model",
        "compare": "experiments.comparison",
        "evaluate_complex": "experiments.complex",
        "complex_axioms": "experiments.complex_set",
        "tune": "experiments.tuning",
        "export": "vectors",
        "plot_boxes": "plotting.boxes",
        "plot_curves": "plotting.curves",
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'owlembed' has no attribute {name!r}")
        return getattr(import_module(f"owlembed.{_MODULES[name]}"), name)
