"""Brings a model up to date with an edited ontology, from where it was."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from owlembed.embedding.embedding import Embedding
from owlembed.embedding.settings import Recipe, Settings
from owlembed.embedding.softmax import Passes
from owlembed.embedding.trainer import Trainer, numbered
from owlembed.embedding.transbox import RankingTransBox
from owlembed.embedding.words import Words, concept_words
from owlembed.logic.normal import CLASS_FORMS, FORMS, Ints, NormalForms
from owlembed.model.folder import holds_model
from owlembed.model.model import Model, default_folder, load_model
from owlembed.model.train import train
from owlembed.ontology.ontology import Ontology
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

MOST_DRIFT = 0.1
_PASSES, _RATE = 2, 0.03
_SUBJECT = {"nf1": 0, "nf2": 2, "nf3": 0, "nf4": 2}
"""For each form, the column of the class that an axiom says most about."""


def _changed(old: NormalForms, new: NormalForms) -> tuple[dict[str, Ints], int]:
    """The rows that only one of them has, in the ids of `new`; and their number, with those of lost names."""
    before, found = old.rows_over(new), {}
    for form in CLASS_FORMS:
        rows, counts = np.unique(np.concatenate([before[form], new.rows[form]]), axis=0, return_counts=True)
        found[form] = rows[counts == 1]
    return found, sum(len(found[form]) + len(old.rows[form]) - len(before[form]) for form in CLASS_FORMS)


def _row_names(rows: Embedding | Trainer) -> list[tuple[str, object]]:
    """What each row of the parameters stands for."""
    names = rows.forms if isinstance(rows, Trainer) else rows
    return [
        *(("concept", concept) for concept in names.concepts),
        *(("role", role) for role in names.roles),
        *(("token", token) for token in rows.vocabulary),
    ]


def _refit(old: Embedding, forms: NormalForms, words: list[Words], subjects: Ints) -> Embedding:
    """Only the rows of `subjects` and of new names move, on the axioms that mention them."""
    trainer = Trainer(RankingTransBox(replace(old.method.settings, rate=_RATE)), forms, old.device, words)
    table = trainer.table
    entity_part, token_part = slice(len(trainer.points)), slice(len(trainer.points), None)
    old_row_of = {name: row for row, name in enumerate(_row_names(old))}
    old_rows = np.array([old_row_of.get(name, -1) for name in _row_names(trainer)])
    known, stored = old.ids(old_rows >= 0)[:, None], old.values[old.ids(old_rows)]
    # A stored box has its words added in. A new word says nothing yet, and a new class is at first its words.
    table.values[token_part] = stored[token_part] * known[token_part]
    table.values[: len(forms.concepts)] *= 0.1
    table.values[entity_part] += (stored[entity_part] - trainer.entity_values()) * known[entity_part]
    moving = np.union1d(subjects, np.flatnonzero(old_rows[entity_part] < 0))
    table.freeze_all_but(old.ids(moving))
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
    ontology: Ontology,
    folder: StrPath | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    save: bool = True,
    device: str = "auto",
    progress: Progress = SILENT,
) -> Model:
    """The model in `folder`, or else in `./NAME.owlembed`; trained or updated if need be.

    `settings` are for a first model. Without `save`, nothing is written.
    """
    path = Path(folder or default_folder(ontology))
    destination = path if save else None
    if not folder and not holds_model(path):
        first = Settings.chosen(settings or {})
        progress.note(f"there is no model yet; training one {f'into {path}' if save else 'in memory'}")
        return train(ontology, first, folder=destination, device=device, progress=progress)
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
        if save:
            updated.save(path)
            progress.note(f"{changed}; the model is now up to date")
        return updated
    progress.note(f"{changed}; training it again")
    return train(ontology, model.settings, folder=destination, device=device, progress=progress)
