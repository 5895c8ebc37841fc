"""The papers' task: rank the answers of held-out normal forms among all classes."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from owlembed.embedding.ranks import ANSWER, Answerer, Floats, answer_ranks, task_metrics
from owlembed.logic.normal import CLASS_FORMS, SHAPES, Ints, NormalForms
from owlembed.logic.normalize import normalize
from owlembed.logic.terms import HELPER, Compound, Term
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.ranking.scoring import Scorer
from owlembed.support.errors import ModelError, UsageError
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

SPLIT_HELPER = "urn:owlembed:split:"


def _rows(axioms: Iterable[Compound], forms: NormalForms) -> tuple[dict[str, Ints], int]:
    """The axioms' class normal forms in the ids of `forms`, and the count of their others."""
    own = normalize(list(axioms)).forms
    found = {form: rows for form, rows in own.rows_over(forms).items() if form in CLASS_FORMS}
    return found, sum(own.counts().values()) - sum(map(len, found.values()))


class Questions:
    """The test axioms that can be ranked, by normal form. `valid` only adds to the filter."""

    def __init__(
        self,
        forms: NormalForms,
        test: Iterable[Compound],
        valid: Iterable[Compound],
        progress: Progress = SILENT,
    ) -> None:
        (tests, skipped), (valids, _) = _rows(test, forms), _rows(valid, forms)
        self.forms, self.rows, self.known, seen = forms, {}, {}, 0
        for form in CLASS_FORMS:
            trained = set(map(tuple, forms.rows[form].tolist()))
            unseen = np.array([tuple(row) not in trained for row in tests[form].tolist()], dtype=bool)
            rankable = forms.named[tests[form][:, ANSWER[form]]]
            seen, skipped = seen + int((~unseen).sum()), skipped + int((unseen & ~rankable).sum())
            if len(rows := tests[form][unseen & rankable]):
                self.rows[form] = rows
                self.known[form] = np.concatenate([forms.rows[form], valids[form], tests[form]])
        if seen:
            progress.note(f"left out {seen:,} test axioms that the training ontology states too")
        if skipped:
            progress.note(
                f"left out {skipped:,} test axioms that use unknown names or have no class as an answer"
            )
        if not self.rows:
            raise ModelError(
                "no test axiom can be ranked: they must be new, in EL++, and use the ontology's names"
            )
        self.left_out = {"in_training": seen, "unrankable": skipped}

    def report(
        self,
        answerer: Answerer,
        forms: Collection[str],
        scorer: Scorer | None = None,
        progress: Progress = SILENT,
    ) -> dict[str, Any]:
        """The measures on those of `forms` that have questions. A `scorer` puts its shortlist first."""
        ranks, asked = {}, [form for form in self.rows if form in forms]
        for done, form in enumerate(asked):
            progress.step("Ranking test axioms", done, len(asked))
            rows = self.rows[form]
            with paused_gc():
                first = scorer.shortlisted_answers(form, rows) if scorer and scorer.knows(form) else None
            ranks[form] = answer_ranks(answerer, form, rows, self.known[form], self.forms.named, first)
        tasks = task_metrics(ranks)
        if "nf1" in ranks:
            tasks |= self._parts_of_nf1(ranks["nf1"])
        left_out = dict(self.left_out)
        if unscored := sum(len(rows) for form, rows in self.rows.items() if form not in asked):
            left_out["unscored"] = unscored
        return {"tasks": tasks, "left_out": left_out}

    def _parts_of_nf1(self, ranks: dict[str, Floats]) -> dict[str, Any]:
        """The measures on classes and on individuals apart, if there are individuals."""
        subs, _ = self.rows["nf1"].T
        of_individual, tasks = self.forms.nominal[subs], {}
        if of_individual.any():
            for task, chosen in (("subsumption", ~of_individual), ("membership", of_individual)):
                if chosen.any():
                    part = {key: values[chosen] for key, values in ranks.items()}
                    tasks[task] = task_metrics({task: part})[task]
        return tasks

    def measure(
        self, ontology: Ontology, model: Model, ranker: bool = True, progress: Progress = SILENT
    ) -> dict[str, Any]:
        model.check_fits(ontology)
        embedding, forms = model.embedding, model.embedding.method.forms
        if not self.rows.keys() & forms:
            embedding.require(next(iter(self.rows)))
        if missing := [SHAPES[form] for form in self.rows if form not in forms]:
            progress.note(
                f"{model.settings.method} cannot score {', '.join(missing)}; `all` leaves those out"
            )
        return self.report(
            embedding, forms, model.scorer(ontology) if ranker and model.ranker else None, progress
        )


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
    return Questions(ontology.forms, test, valid, progress).measure(ontology, model, ranker, progress)


def holdout(ontology: Ontology, share: float = 0.1, seed: int = 0) -> tuple[Ontology, list[Compound]]:
    """Split the normal forms into a training ontology and test axioms. Helpers become plain classes."""
    if not 0 < share < 1:
        raise UsageError("the share to hold out must be between 0 and 1, such as 0.1")
    forms, rng = ontology.forms, np.random.default_rng(seed)

    def unhide(name: Term) -> Term:
        return name.replace(HELPER, SPLIT_HELPER) if isinstance(name, str) else name

    forms = replace(forms, concepts=list(map(unhide, forms.concepts)))
    pool = [forms.axiom(form, row) for form in CLASS_FORMS for row in forms.rows[form].tolist()]
    test = [pool[i] for i in rng.permutation(len(pool))[: max(1, round(share * len(pool)))]]
    entities = ontology.entities | {
        "C": {c for c in forms.concepts if isinstance(c, str)},
        "P": set(forms.roles),
    }
    return ontology.with_axioms(set(forms.axioms()) - set(test), entities), test
