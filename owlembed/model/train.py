"""The `train` call."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from owlembed.embedding.devices import choose_device
from owlembed.embedding.method import Geometric
from owlembed.embedding.registry import load_method
from owlembed.embedding.settings import Recipe, Settings
from owlembed.logic.normal import CLASS_FORMS
from owlembed.logic.normalize import normalize
from owlembed.logic.terms import Compound
from owlembed.model.checkpoint import PATTERN, Checkpoint
from owlembed.model.model import Model, check_destination, combine
from owlembed.model.steps import train_in_steps
from owlembed.model.two_stages import train_both_stages
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.tables import OntologyTables
from owlembed.support.errors import ModelError, UsageError
from owlembed.support.files import StrPath
from owlembed.support.process import free_last_run, paused_gc
from owlembed.support.progress import SILENT, Prefixed, Progress


def train(
    ontology: Ontology,
    settings: Settings | None = None,
    *,
    valid: Iterable[Compound] = (),
    folder: StrPath | None = None,
    device: str = "auto",
    progress: Progress = SILENT,
    **changes: Any,
) -> Model:
    """Train a model. Keyword arguments such as `dim=100` or `seed=1` change the settings.

    A published recipe keeps the parameters that rank `valid` best. With a `folder`, the model is saved there,
    and so are checkpoints on the way, from which the same call resumes.
    """
    settings = Settings(**(asdict(settings) if settings else {}) | changes)
    place, forms, path = choose_device(device), ontology.forms, Path(folder) if folder else None
    method = load_method(settings.method)
    if settings.models > 1 and not issubclass(method, Geometric):
        raise UsageError(f"ensembles are for geometric methods, which {settings.method} is not")
    if not any(len(forms.rows[form]) for form in CLASS_FORMS) or forms.named.sum() < 2:
        raise _nothing_to_learn(ontology)
    if path:
        check_destination(path)
    held_out = normalize(list(valid)).forms
    members: list[Model] = []
    with paused_gc():
        if settings.recipe == Recipe.RANKING:
            progress.step("Classifying")
            if ontology.eligible.sum() < 2:
                raise _nothing_to_learn(ontology)
            tables = OntologyTables.of(ontology, settings.words)
        for number in range(settings.models):
            if number:
                free_last_run()
            own = replace(
                settings, seed=settings.seed + number, models=1, ranker=settings.ranker and not number
            )
            checkpoint = Checkpoint(
                path, (method.fingerprint(ontology), own, held_out.fingerprint(), place.type), progress
            )
            shown = Prefixed(progress, f"Model {number + 1} of {settings.models}: " * (settings.models > 1))
            if settings.recipe == Recipe.RANKING:
                members.append(train_both_stages(ontology, tables, own, place, checkpoint, shown))
            else:
                members.append(
                    train_in_steps(ontology, held_out.rows_over(forms), own, place, checkpoint, shown)
                )
    model = combine(members, settings.aggregate) if settings.models > 1 else members[0]
    if path:
        model.save(path)
        for file in path.glob(PATTERN):
            file.unlink()
    return model


def _nothing_to_learn(ontology: Ontology) -> ModelError:
    return ModelError(f"{ontology.path} has no usable axioms to learn from; see `owlembed normalize`")
