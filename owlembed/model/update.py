"""Brings a model up to date with an edited ontology, from where it was."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from owlembed.embedding.embedding import Embedding
from owlembed.embedding.settings import Recipe
from owlembed.embedding.softmax import Passes
from owlembed.embedding.trainer import Trainer, numbered
from owlembed.embedding.transbox import RankingTransBox
from owlembed.embedding.words import Words, concept_words
from owlembed.logic.normal import CLASS_FORMS, FORMS, Ints, NormalForms
from owlembed.model.model import Model, default_folder, holds_model, load_model
from owlembed.model.train import train
from owlembed.ontology.ontology import Ontology
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

MOST_DRIFT = 0.1
_PASSES, _RATE = 2, 0.03
_SUBJECT = {"nf1": 0, "nf2": 2, "nf3": 0, "nf4": 2}


def _changed(old: NormalForms, new: NormalForms) -> tuple[dict[str, Ints], int]:
    """The rows that only one of them has, in the ids of `new`; and their number, with those of lost names."""
    before, found = old.rows_over(new), {}
    for form in CLASS_FORMS:
        rows, counts = np.unique(np.concatenate([before[form], new.rows[form]]), axis=0, return_counts=True)
        found[form] = rows[counts == 1]
    return found, sum(len(found[form]) + len(old.rows[form]) - len(before[form]) for form in CLASS_FORMS)


def _refit(old: Embedding, forms: NormalForms, words: list[Words], subjects: Ints) -> Embedding:
    """Only the rows of `subjects` and of new names move, on the axioms that mention them."""
    trainer = Trainer(RankingTransBox(replace(old.method.settings, rate=_RATE)), forms, old.device, words)
    table, size = trainer.table, len(trainer.points)

    def keys(concepts: list, roles: list[str], vocabulary: list[str]) -> list[tuple[int, object]]:  # type: ignore[type-arg]
        return [(kind, name) for kind, names in enumerate((concepts, roles, vocabulary)) for name in names]

    places = {key: i for i, key in enumerate(keys(old.concepts, old.roles, old.vocabulary))}
    source = np.array([places.get(key, -1) for key in keys(forms.concepts, forms.roles, trainer.vocabulary)])
    known = old.ids(source >= 0)[:, None]
    stored = old.values[old.ids(source)]
    # A stored box has its words added in. A new word says nothing yet, and a new class is at first its words.
    table.values[size:] = stored[size:] * known[size:]
    table.values[: len(forms.concepts)] *= 0.1
    table.values[:size] += (stored[:size] - trainer.entity_values()) * known[:size]
    moving = np.union1d(subjects, np.flatnonzero(source[:size] < 0))
    table.squares.fill_(torch.inf)[old.ids(moving)] = 0
    rows = {}
    for form, array in forms.rows.items():
        entities = numbered(FORMS[form], array, len(forms.concepts))
        rows[form] = array[np.isin(entities, moving).any(axis=1)]
    if any(len(rows[form]) for form in CLASS_FORMS):
        one_pass = Passes(trainer, rows)
        for _ in range(_PASSES):
            one_pass()
    return trainer.embedding()


def update(model: Model, ontology: Ontology, progress: Progress = SILENT) -> Model:
    """A model for `ontology`. After small edits, only the boxes of the changed terms are trained."""
    if model.fits(ontology):
        return model
    return _warm_start(model, ontology, progress) or train(
        ontology, model.settings, device=str(model.embedding.device), progress=progress
    )


def _warm_start(model: Model, ontology: Ontology, progress: Progress) -> Model | None:
    """None if the edits since the last full training are too many, or the recipe is a published one."""
    forms, settings = ontology.forms, model.settings
    if (
        model.forms is None
        or settings.recipe != Recipe.RANKING
        or (ontology.strengthened and settings.enhance)
    ):
        return None
    changed, count = _changed(model.forms, forms)
    drift = model.drift + count / max(1, sum(len(model.forms.rows[form]) for form in CLASS_FORMS))
    if drift > MOST_DRIFT:
        return None
    progress.step("Updating the model")
    with paused_gc():
        subjects = np.concatenate([rows[:, _SUBJECT[form]] for form, rows in changed.items()])
        words = concept_words(forms, ontology.names) if settings.words else []
        members = [_refit(member, forms, words, subjects) for member in model.embedding.members()]
    embedding = Embedding.of_members(model.embedding.method, members)
    return replace(
        model, fingerprint=ontology.fingerprint, embedding=embedding, forms=forms, drift=drift, tables=None
    )


def current_model(
    ontology: Ontology, folder: StrPath | None = None, *, device: str = "auto", progress: Progress = SILENT
) -> Model:
    """The model in `folder`, or else in `./NAME.owlembed`; trained or updated, and saved, if need be."""
    path = Path(folder or default_folder(ontology))
    if not folder and not holds_model(path):
        progress.note(f"there is no model yet; training one into {path}")
        return train(ontology, folder=path, device=device, progress=progress)
    model = load_model(path, device)
    if not folder and not model.settings.ranker:
        progress.note(
            f"the model in {path} has no ranker; `owlembed train` with the defaults ranks far better"
        )
    if model.fits(ontology):
        return model
    model.check_related(ontology)
    changed = f"{ontology.path} has changed since {path} was trained"
    if updated := _warm_start(model, ontology, progress):
        updated.save(path)
        progress.note(f"{changed}; the model is now up to date")
        return updated
    progress.note(f"{changed}; training it again")
    return train(ontology, model.settings, folder=path, device=device, progress=progress)
