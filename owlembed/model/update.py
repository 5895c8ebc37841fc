"""Brings a model up to date with an edited ontology, from where it was."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from owlembed.embedding.embedding import Embedding
from owlembed.embedding.settings import Recipe, Settings
from owlembed.embedding.softmax import Passes
from owlembed.embedding.table import Table
from owlembed.embedding.trainer import Trainer, numbered
from owlembed.embedding.transbox import RankingTransBox
from owlembed.embedding.words import concept_words, incidence, tokens
from owlembed.logic.normal import BOTTOM, CLASS_FORMS, FORMS, TOP, Ints, NormalForms
from owlembed.logic.terms import NOTHING, THING
from owlembed.model.folder import holds_model
from owlembed.model.model import Model, default_folder, load_model
from owlembed.model.train import train
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import Names
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

MOST_DRIFT = 0.1
_PASSES, _RATE, _NEGATIVES, _OWN_SHARE = 2, 0.03, 4096, 0.1
_SUBJECT = {"nf1": 0, "nf2": 2, "nf3": 0, "nf4": 2}
"""For each form, the column of the class that an axiom says most about."""


def _changed(old: NormalForms, new: NormalForms) -> tuple[dict[str, Ints], int]:
    """The rows that only one of them has, in the ids of `new`; and their number, with those of lost names."""
    before, found, base = old.rows_over(new), {}, max(len(new.concepts), len(new.roles))
    for form in CLASS_FORMS:
        rows = np.concatenate([before[form], new.rows[form]])
        keys = rows @ base ** np.arange(rows.shape[1])
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        found[form] = rows[firsts[counts == 1]]
    return found, sum(len(found[form]) + len(old.rows[form]) - len(before[form]) for form in CLASS_FORMS)


def _carried_over(old: Embedding, forms: NormalForms, names: Names) -> tuple[Embedding, Ints]:
    """The embedding with rows for the concepts and roles of `forms`, and which of those rows are new."""
    concept_rows = {concept: row for row, concept in enumerate(old.concepts)}
    role_rows = {role: row for row, role in enumerate(old.roles, len(old.concepts))}
    first_token = len(old.concepts) + len(old.roles)
    old_rows = np.concatenate(
        [
            [concept_rows.get(concept, -1) for concept in forms.concepts]
            + [role_rows.get(role, -1) for role in forms.roles],
            np.arange(first_token, len(old.values)),
        ]
    )
    values = old.values.index_select(0, old.ids(old_rows.clip(0)))
    new = np.flatnonzero(old_rows < 0)
    concepts = new[new < len(forms.concepts)]

    generator = torch.Generator(old.device).manual_seed(old.method.settings.seed)
    fresh = RankingTransBox(old.method.settings).initial(len(concepts), len(new) - len(concepts), generator)
    # A new class is at first its words, and little else.
    only_new = replace(forms, concepts=[THING, NOTHING, *(forms.concepts[concept] for concept in concepts)])
    _, _, *labels = concept_words(only_new, names)
    bags = incidence(list(map(tokens, labels)), {token: i for i, token in enumerate(old.vocabulary)})
    used = np.unique(bags.indices)
    of_words = old.values[old.ids(first_token + used)]
    table = Table(torch.cat([_OWN_SHARE * fresh[: len(concepts)], of_words]), bags[:, used])
    fresh[: len(concepts)] = table.gather(table.lookup(old.ids(np.arange(len(concepts)))))
    values[old.ids(new)] = fresh
    return Embedding(old.method, forms.concepts, forms.roles, old.vocabulary, values), new


def _neighbourhood(forms: NormalForms, moving: Ints, seed: int) -> tuple[NormalForms, Ints]:
    """The axioms that mention the `moving` rows, over their concepts and a sample of others; and those."""
    size, rows = len(forms.concepts), {}
    needed = [np.array([TOP, BOTTOM]), np.random.default_rng(seed).permutation(size)[:_NEGATIVES]]
    for form, array in forms.rows.items():
        entities = numbered(FORMS[form], array, size)
        mentioning = np.isin(entities, moving).any(axis=1)
        rows[form] = array[mentioning]
        needed.append(entities[mentioning].ravel())
    concepts = np.unique(np.concatenate(needed))
    concepts = concepts[concepts < size]
    for form, array in rows.items():
        is_concept = [kind == "c" for kind in FORMS[form]]
        array[:, is_concept] = np.searchsorted(concepts, array[:, is_concept])
    return NormalForms([forms.concepts[concept] for concept in concepts], forms.roles, rows), concepts


def _refit(old: Embedding, ontology: Ontology, subjects: Ints) -> Embedding:
    """Only the rows of `subjects` and of new names move, on the axioms that mention them."""
    forms, settings = ontology.forms, old.method.settings
    embedding, new = _carried_over(old, forms, ontology.names)
    moving = np.union1d(subjects, new)
    nearby, concepts = _neighbourhood(forms, moving, settings.seed)
    if any(len(nearby.rows[form]) for form in CLASS_FORMS):
        rows = np.concatenate([concepts, len(forms.concepts) + np.arange(len(forms.roles))])
        trainer = Trainer(RankingTransBox(replace(settings, rate=_RATE)), nearby, old.device)
        trainer.table.values.copy_(embedding.values[old.ids(rows)])
        trainer.table.freeze_all_but(old.ids(np.flatnonzero(np.isin(rows, moving))))
        one_pass = Passes(trainer, nearby.rows)
        for _ in range(_PASSES):
            one_pass()
        embedding.values[old.ids(rows)] = trainer.table.values
    return embedding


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
        members = [_refit(member, ontology, subjects) for member in model.embedding.members()]
    embedding = Embedding.of_members(model.embedding.method, members)
    return replace(
        model,
        fingerprint=ontology.fingerprint,
        embedding=embedding,
        forms=forms,
        drift=drift,
        survey=model.survey.renumbered(model.forms, forms) if model.survey else None,
        tables=None,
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
