"""The TransBox paper's tasks on complex axioms. They are entailed, so the embedding alone ranks them."""

from collections.abc import Iterable
from typing import Any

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

# Each task's hidden side, and whether that is a class or an expression.
TASKS = {"* ⊑ ?A": (1, True), "?A ⊑ *": (0, True), "* ⊑ ?C": (1, False), "?C ⊑ *": (0, False)}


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
    ids = forms.concept_ids | {term: len(forms.concepts) + i for i, term in enumerate(expressions)}
    boxes = [embedding.box(term) for term in expressions]
    sides = (
        torch.cat([embedding.lefts, *map(embedding.left, boxes)]),
        torch.cat([embedding.rights, *map(embedding.right, boxes)]),
    )
    rows = np.array([[ids[sub], ids[sup]] for sub, sup in pairs])
    stated = [
        [ids[a[1]], ids[a[2]]] for a in ontology.axioms if a[0] == SUBCLASS and a[1] in ids and a[2] in ids
    ]
    known = np.concatenate([rows, np.array(stated, dtype=np.int64).reshape(-1, 2)])
    classes, is_expression = (
        np.pad(forms.named, (0, len(expressions))),
        np.arange(len(ids)) >= len(forms.concepts),
    )
    ranks: dict[str, dict[str, Floats]] = {}
    for done, (task, (hidden, named)) in enumerate(TASKS.items()):
        progress.step("Ranking complex axioms", done, len(TASKS))
        candidates = classes if named else is_expression
        queries, answers = rows[candidates[rows[:, hidden]]].T[[1 - hidden, hidden]]
        others = sparse.csr_array(
            (np.ones(len(known)), (known[:, 1 - hidden], known[:, hidden])), shape=(len(ids),) * 2
        )
        found = []
        for part in chunks(len(queries), len(ids) * embedding.size, embedding.device):
            asked = sides[1 - hidden][embedding.ids(queries[part])]
            scores = embedding.compare(asked, sides[1]) if hidden else embedding.compare(sides[0], asked).T
            found.append(
                ranks_among(
                    scores,
                    answers[part],
                    np.flatnonzero(~candidates),
                    queries[part, None],
                    others[queries[part]],
                )
            )
        ranks |= {task: joined(found)} if found else {}
    return {"tasks": task_metrics(ranks), "left_out": {"in_training": 0, "unrankable": skipped}}
