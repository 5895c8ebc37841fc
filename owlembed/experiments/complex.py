"""The TransBox paper's tasks on complex axioms. They are entailed, so the embedding alone ranks them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse

from owlembed.embedding.devices import chunks
from owlembed.embedding.expressions import is_el
from owlembed.embedding.ranks import Floats, joined, ranks_among, task_metrics
from owlembed.logic.terms import SUBCLASS, Compound, Term, functional
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import ModelError
from owlembed.support.progress import SILENT, Progress

_SUB, _SUP = 0, 1


class _Task(NamedTuple):
    asked: int
    """The side that is ranked, as a column of (sub, sup)."""
    among_classes: bool
    """Whether it is ranked among the classes, or among the test's expressions."""


TASKS = {
    "* ⊑ ?A": _Task(_SUP, among_classes=True),
    "?A ⊑ *": _Task(_SUB, among_classes=True),
    "* ⊑ ?C": _Task(_SUP, among_classes=False),
    "?C ⊑ *": _Task(_SUB, among_classes=False),
}


def evaluate_complex(
    ontology: Ontology, model: Model, test: Iterable[Compound], *, progress: Progress = SILENT
) -> dict[str, Any]:
    """Either side of each axiom is ranked: a class among all classes, an expression among those of `test`.

    Filtering removes the other answers that `test` or the ontology states.
    """
    model.check_fits(ontology)
    embedding, forms, axioms = model.embedding, ontology.forms, list(test)
    embedding.require("nested")

    def usable(side: Term) -> bool:
        return is_el(side, forms) and (side not in forms.concept_ids or forms.named[forms.concept_ids[side]])

    pairs = [axiom[1:] for axiom in axioms if axiom[0] == SUBCLASS and all(map(usable, axiom[1:]))]
    if skipped := len(axioms) - len(pairs):
        progress.note(
            f"left out {skipped:,} test axioms that are not EL++ inclusions over the ontology's names"
        )
    expressions = sorted(
        {side for pair in pairs for side in pair if side not in forms.concept_ids}, key=functional
    )
    if not expressions:
        raise ModelError(
            "there is no complex axiom to rank; forgetting gives none where few classes are in restrictions"
        )
    # The expressions are numbered after the concepts.
    ids = forms.concept_ids | {term: len(forms.concepts) + i for i, term in enumerate(expressions)}
    boxes = [embedding.box(term) for term in expressions]
    lefts = torch.cat([embedding.lefts, *map(embedding.left, boxes)])
    rights = torch.cat([embedding.rights, *map(embedding.right, boxes)])
    stated = [axiom[1:] for axiom in ontology.axioms if axiom[0] == SUBCLASS]
    tested = np.array([[ids[sub], ids[sup]] for sub, sup in pairs])
    known = np.array([[ids[sub], ids[sup]] for sub, sup in pairs + stated if sub in ids and sup in ids])
    is_class = np.pad(forms.named, (0, len(expressions)))
    is_expression = np.arange(len(ids)) >= len(forms.concepts)

    ranks: dict[str, dict[str, Floats]] = {}
    for done, (name, task) in enumerate(TASKS.items()):
        progress.step("Ranking complex axioms", done, len(TASKS))
        given = _SUB if task.asked == _SUP else _SUP
        candidates = is_class if task.among_classes else is_expression
        rows = tested[candidates[tested[:, task.asked]]]
        known_answers = sparse.csr_array(
            (np.ones(len(known)), (known[:, given], known[:, task.asked])), shape=(len(ids), len(ids))
        )
        parts = []
        for part in chunks(len(rows), len(ids) * embedding.size, embedding.device):
            queries = rows[part, given]
            if task.asked == _SUP:
                scores = embedding.compare(lefts[embedding.ids(queries)], rights)
            else:
                scores = embedding.compare(lefts, rights[embedding.ids(queries)]).T
            parts.append(
                ranks_among(
                    scores,
                    answers=rows[part, task.asked],
                    outside=np.flatnonzero(~candidates),
                    given=queries[:, None],
                    others=known_answers[queries],
                )
            )
        if parts:
            ranks[name] = joined(parts)
    return {"tasks": task_metrics(ranks), "left_out": {"in_training": 0, "unrankable": skipped}}
