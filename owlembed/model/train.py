"""The `train` call."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from owlembed.embedding.devices import choose_device
from owlembed.embedding.method import Geometric
from owlembed.embedding.registry import load_method
from owlembed.embedding.settings import Recipe, Settings
from owlembed.logic.normal import CLASS_FORMS
from owlembed.logic.normalize import normalize
from owlembed.logic.terms import Compound
from owlembed.model.checkpoint import Checkpoint, remove_checkpoints
from owlembed.model.folder import check_destination
from owlembed.model.model import Model, combine, is_version_of
from owlembed.model.steps import train_in_steps
from owlembed.model.two_stages import TwoStages
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.inputs import RankerInputs
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.survey import Survey, is_large, take_survey
from owlembed.ranking.tables import OntologyTables, own_subjects
from owlembed.support.errors import LimitError, ModelError, UsageError
from owlembed.support.files import StrPath
from owlembed.support.process import free_last_run, paused_gc
from owlembed.support.progress import SILENT, Prefixed, Progress

MAX_MEAN_ANCESTORS = 150
"""The features compare sets of ancestors, in time that grows with the square of their size."""


def train(
    ontology: Ontology,
    settings: Settings | None = None,
    *,
    valid: Iterable[Compound] = (),
    folder: StrPath | None = None,
    device: str = "auto",
    survey: bool = True,
    progress: Progress = SILENT,
    **changes: Any,
) -> Model:
    """Train a model. Keyword arguments such as `dim=100` or `seed=1` change the settings.

    A published recipe keeps the parameters that rank `valid` best. With a `folder`, the model is saved there,
    and so are checkpoints on the way, from which the same call resumes. Without `survey`, a large ontology
    trains sooner, and each of its lists of gaps takes that much longer.
    """
    settings = Settings(**(asdict(settings) if settings else {}) | changes)
    place, forms, path = choose_device(device), ontology.forms, Path(folder) if folder else None
    method = load_method(settings.method)
    if settings.models > 1 and not issubclass(method, Geometric):
        raise UsageError(f"ensembles are for geometric methods, which {settings.method} is not")
    if not any(len(forms.rows[form]) for form in CLASS_FORMS) or (forms.named | forms.nominal).sum() < 2:
        raise _nothing_to_learn(ontology)
    if path:
        check_destination(path, may_replace=lambda old: is_version_of(old["concepts"], ontology))
    held_out = normalize(list(valid)).forms
    members: list[Model] = []
    with paused_gc():
        tables = _tables(ontology, settings, progress) if settings.recipe == Recipe.RANKING else None
        for number in range(settings.models):
            if number:
                free_last_run()
            # The first member's ranker serves a whole ensemble.
            own = replace(
                settings, seed=settings.seed + number, models=1, ranker=settings.ranker and number == 0
            )
            run = (
                method.fingerprint(ontology),
                own,
                RankerInputs.current(),
                held_out.fingerprint(),
                place.type,
            )
            checkpoint, shown = Checkpoint(path, run, progress), progress
            if settings.models > 1:
                shown = Prefixed(progress, f"Model {number + 1} of {settings.models}: ")
            if tables:
                members.append(TwoStages(tables, own, place, checkpoint, shown).train())
            else:
                members.append(
                    train_in_steps(ontology, held_out.rows_over(forms), own, place, checkpoint, shown)
                )
    model = combine(members, settings.aggregate) if settings.models > 1 else members[0]
    if survey and tables and model.ranker and settings.words:
        model.survey = _survey(model.scorer_over(tables), progress)
    if path:
        model.save(path)
        remove_checkpoints(path)
    return model


def _survey(scorer: Scorer, progress: Progress) -> Survey | None:
    classes = own_subjects(scorer.tables.ontology)
    if not is_large(classes):
        return None
    with paused_gc():
        return take_survey(scorer, classes, progress)


def _tables(ontology: Ontology, settings: Settings, progress: Progress) -> OntologyTables:
    progress.step("Classifying")
    if (ontology.eligible | ontology.forms.nominal).sum() < 2:
        raise _nothing_to_learn(ontology)
    _check_depth(ontology)
    return OntologyTables.of(ontology, settings.words)


def _check_depth(ontology: Ontology) -> None:
    named = set(np.flatnonzero(ontology.eligible).tolist())
    above = ontology.reasoner.above
    if sum(len(above[cls]) for cls in named) <= MAX_MEAN_ANCESTORS * len(
        named
    ):  # with restrictions, and quick
        return
    mean = sum(len(above[cls] & named) for cls in named) / len(named)
    if mean > MAX_MEAN_ANCESTORS:
        raise LimitError(
            f"the hierarchy of {ontology.path} is too deep to train on: a class has {mean:,.0f} superclasses "
            f"on average, and the limit is {MAX_MEAN_ANCESTORS}"
        )


def _nothing_to_learn(ontology: Ontology) -> ModelError:
    return ModelError(f"{ontology.path} has no usable axioms to learn from; see `owlembed normalize`")
