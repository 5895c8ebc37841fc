"""The papers' task: rank the answers of held-out normal forms among all classes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from owlembed.errors import ModelError, UsageError
from owlembed.evaluation.ranks import ANSWER, answer_ranks, metrics
from owlembed.logic.normal import CLASS_FORMS, FORMS, Ints, NormalForms
from owlembed.logic.normalize import normalize
from owlembed.logic.terms import HELPER, Compound, Term
from owlembed.model import Model
from owlembed.ontology import Ontology
from owlembed.runtime import SILENT, Progress, paused_gc

_SPLIT_HELPER = "urn:owlembed:split:"


def _rows(axioms: Iterable[Compound], forms: NormalForms) -> tuple[dict[str, Ints], int]:
    """The axioms' normal forms in the ids of `forms`, and the count of those that use other names."""
    own = normalize(list(axioms)).forms
    ids = {
        "c": np.array([forms.concept_ids.get(c, -1) for c in own.concepts], dtype=np.int64),
        "r": np.array([forms.role_ids.get(r, -1) for r in own.roles], dtype=np.int64),
    }
    found, unknown = {}, 0
    for form in CLASS_FORMS:
        rows = np.column_stack(
            [ids[kind][column] for kind, column in zip(FORMS[form], own.rows[form].T, strict=True)]
        )
        found[form] = rows[(rows >= 0).all(axis=1)]
        unknown += len(rows) - len(found[form])
    return found, unknown + sum(len(rows) for form, rows in own.rows.items() if form not in CLASS_FORMS)


def evaluate(
    ontology: Ontology,
    model: Model,
    test: Iterable[Compound],
    valid: Iterable[Compound] = (),
    *,
    ranker: bool = True,
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """Raw and filtered metrics for each normal form and for `all`. `valid` only adds to the filter."""
    forms, scorer = ontology.forms, model.scorer(ontology)
    (tests, skipped), (valids, _) = _rows(test, forms), _rows(valid, forms)
    ranks, seen = {}, 0
    for done, form in enumerate(CLASS_FORMS):
        progress.step("Ranking test axioms", done, len(CLASS_FORMS))
        trained = set(map(tuple, forms.rows[form].tolist()))
        unseen = np.array([tuple(row) not in trained for row in tests[form].tolist()], dtype=bool)
        rankable = forms.named[tests[form][:, ANSWER[form]]]
        seen, skipped = seen + int((~unseen).sum()), skipped + int((unseen & ~rankable).sum())
        if len(rows := tests[form][unseen & rankable]):
            known = np.concatenate([forms.rows[form], valids[form], tests[form]])
            with paused_gc():
                first = scorer.shortlisted_answers(form, rows) if ranker and scorer.knows(form) else None
            ranks[form] = answer_ranks(model.embedding, form, rows, known, forms.named, first)
    if seen:
        progress.note(f"left out {seen:,} test axioms that the training ontology states too")
    if skipped:
        progress.note(
            f"left out {skipped:,} test axioms that use unknown names or have no class as an answer"
        )
    if not ranks:
        raise ModelError(
            "no test axiom can be ranked: they must be new, in EL++, and use the ontology's names"
        )
    ranks["all"] = {
        key: np.concatenate([part[key] for part in ranks.values()]) for key in next(iter(ranks.values()))
    }
    tasks = {
        task: {
            "n": len(found["raw"]),
            **{key: metrics(found[key], found[key + "_pool"]) for key in ("raw", "filtered")},
        }
        for task, found in ranks.items()
    }
    return {"tasks": tasks, "left_out": {"in_training": seen, "unrankable": skipped}}


def holdout(ontology: Ontology, share: float = 0.1, seed: int = 0) -> tuple[Ontology, list[Compound]]:
    """Split the normal forms into a training ontology and test axioms. Helpers become plain classes."""
    if not 0 < share < 1:
        raise UsageError("the share to hold out must be between 0 and 1, such as 0.1")
    forms, rng = ontology.forms, np.random.default_rng(seed)

    def unhide(name: Term) -> Term:
        return name.replace(HELPER, _SPLIT_HELPER) if isinstance(name, str) else name

    forms = replace(forms, concepts=list(map(unhide, forms.concepts)))
    pool = [forms.axiom(form, row) for form in CLASS_FORMS for row in forms.rows[form].tolist()]
    test = [pool[i] for i in rng.permutation(len(pool))[: max(1, round(share * len(pool)))]]
    entities = ontology.entities | {
        "C": {c for c in forms.concepts if isinstance(c, str)},
        "P": set(forms.roles),
    }
    return ontology.with_axioms(set(forms.axioms()) - set(test), entities), test
