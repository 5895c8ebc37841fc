"""Learns the second stage's weights, and writes owlembed/gaps/weights.json. It needs the entailment model.

It learns from the model-labelled rows of gap_labels.tsv, and from the axioms that later releases added.
"""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

import owlembed
from benchmarks.common import arguments
from benchmarks.releases import GO, PAIRS
from owlembed.changes import Kind, axiom_id
from owlembed.experiments.gaps import changes_between
from owlembed.gaps.definitions import DefinitionStage
from owlembed.gaps.measures import Measures
from owlembed.gaps.objections import Fault
from owlembed.gaps.reader import CONTRADICTED, IMPLIED, read
from owlembed.gaps.second_stage import CLASS_QUERY, SecondStage
from owlembed.gaps.weights import ANY_OTHER, SHIPPED, SO_FAR, VERSION, Weights, log_odds
from owlembed.gaps.wording import SEPARATE
from owlembed.logic.terms import SOME, SUBCLASS
from owlembed.ranking.sparse import Floats
from owlembed.ranking.structure import IS_A
from owlembed.ranking.tables import own_subjects
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import triple_of
from owlembed.suggestions.scope import Scope
from owlembed.suggestions.whole import scored_triples
from owlembed.support.progress import SILENT
from owlembed.text.entailment import Entailment, find_entailment

LABELS = Path(__file__).with_name("gap_labels.tsv")
"""A logical definition has no target there, and is found by its id."""
OBO = "http://purl.obolibrary.org/obo/"
SOURCES: dict[str, tuple[str, str | None]] = {
    pair.name: (pair.earlier, pair.later) for pair in (*PAIRS, GO)
} | {
    "schema.org": ("industry/schemaorg.owl.gz", None),
    "CCO": ("industry/cco-merged.ttl.gz", None),
    "OEO": ("industry/oeo/oeo.omn", None),
    "ENVO 2025": ("releases/envo-2025.obo.gz", None),
    "CL 2026": ("cl/cl-2026-03-17.obo.gz", None),
    "Uberon": ("uberon/uberon-2015-04-23.obo.gz", None),
}
WORTH = {"right": 1.0, "true-but-would-not-assert": 0.7, "unclear": 0.4, "wrong": 0.0}
MOST_QUESTIONS, RIVALS = 60, 30
SPREAD, ORDER_WEIGHT = 0.7, 5.0
"""How strongly a weight is drawn to its prior, and what an added axiom counts for beside a labelled row."""

PRIORS = dict.fromkeys([*Fault, SEPARATE, "target is nameless", "objection"], -1.5) | {SO_FAR: 1.0}
"""Few labelled rows have these, so their weights start from here, and not from 0."""
AGAINST = PRIORS.keys() - {SO_FAR} | {
    "ancestors shared",
    "differentia unmet",
    "filler is a superclass",
    "label has other words",
    "label starts with target's",
    "namesake above",
    "parts have other words",
    "related already",
    "same first word",
    "shares a name",
    "text says more",
    CONTRADICTED,
}
"""These may only speak against a row, and all others but the constants only for it."""
CONSTANTS = ("subclass", "relation", "definition")


class Labelled(NamedTuple):
    measures: Measures
    worth: Floats


@dataclass
class Examples:
    """One ontology's."""

    namespace: str
    gaps: Labelled
    definitions: Labelled
    questions: list[Measures]
    """For each of some added axioms: it, and then its subject's other candidates."""


def _rows(measures: Measures, places: np.ndarray) -> Measures:
    return {name: values[places] for name, values in measures.items()}


def _measured(stage: SecondStage, model: owlembed.Model, triples: Triples) -> Measures:
    scorer = model.scorer(stage.ontology)
    measures = stage.measurer.measure(scorer, stage.pattern_gaps(scorer.tables), triples)
    return measures | stage.measurer.place(triples, np.arange(len(triples.roles)))


def _questions(
    stage: SecondStage, model: owlembed.Model, later: owlembed.Ontology, reader: Entailment
) -> list[Measures]:
    """The reader reads the added axiom and its first rivals, as the ranker has them."""
    scorer = model.scorer(stage.ontology)
    in_both, added = changes_between(scorer.tables, later)
    added = added.take(np.random.default_rng(0).permutation(len(added.roles))[: 2 * MOST_QUESTIONS])
    asked = np.isin(np.arange(len(in_both)), added.subjects)
    triples, scores = scored_triples(scorer, asked, {Kind.SUBCLASS, Kind.RELATION})
    triples = triples.take(np.argsort(-scores, kind="stable"))
    triples = triples.take(in_both[triples.targets])
    measures, questions = _measured(stage, model, triples), []
    for subject, role, target in zip(*added, strict=True):
        own = np.flatnonzero((triples.subjects == subject) & ((triples.roles == IS_A) == (role == IS_A)))
        is_added = (triples.roles[own] == role) & (triples.targets[own] == target)
        if is_added.any() and len(questions) < MOST_QUESTIONS:
            places = np.concatenate([own[is_added], own[~is_added]])[:RIVALS]
            verdicts = read(reader, stage.questions(triples.take(places[: CLASS_QUERY.read])), SILENT)
            questions.append(_rows(measures, places) | verdicts)
    return questions


def gather(
    name: str,
    ontology: owlembed.Ontology,
    model: owlembed.Model,
    later: owlembed.Ontology | None,
    reader: Entailment,
) -> Examples:
    stage = SecondStage(ontology, weights=Weights({}, {}, {}, {}, {}))
    with LABELS.open(encoding="utf-8") as file:
        labelled = [row for row in csv.DictReader(file, delimiter="\t") if row["ontology"] == name]

    gaps = {}
    for row in labelled:
        subject, role, target = (row[part].replace("obo:", OBO) for part in ("subject", "property", "target"))
        if triple := triple_of(ontology.forms, (SUBCLASS, subject, (SOME, role, target) if role else target)):
            gaps[triple] = WORTH[row["label"]]
    triples = Triples.of(gaps)
    measures = _measured(stage, model, triples) | read(reader, stage.questions(triples), SILENT)

    proposer = DefinitionStage(stage, model.scorer(ontology).tables)
    proposals, of_proposals = proposer.measured(own_subjects(ontology), Scope(ontology))
    labels = {row["id"]: row["label"] for row in labelled}
    ids = np.array([axiom_id(proposer.axiom(proposal)) for proposal in proposals], str)
    places = np.flatnonzero(np.isin(ids, list(labels)))
    return Examples(
        stage.placer.catalogue.namespace,
        Labelled(measures, np.array(list(gaps.values()))),
        Labelled(_rows(of_proposals, places), np.array([WORTH[labels[id_]] for id_ in ids[places]])),
        _questions(stage, model, later, reader) if later else [],
    )


def _table(measures: Measures, names: Sequence[str], rows: int) -> Floats:
    return np.column_stack([measures.get(name, np.zeros(rows))[:rows] for name in names])


def fit(
    names: Iterable[str],
    labelled: Sequence[Labelled],
    questions: Sequence[Measures] = (),
    rivals: int = RIVALS,
) -> dict[str, float]:
    """Minimises the log loss of the labels, and that of a softmax over each question's first `rivals`."""
    names = sorted(names)
    rows = np.concatenate([_table(measures, names, len(worth)) for measures, worth in labelled])
    worth, priors = (
        np.concatenate([worth for _, worth in labelled]),
        np.array([PRIORS.get(n, 0) for n in names]),
    )
    tables, absent = (
        np.zeros((len(questions), rivals, len(names))),
        np.full((len(questions), rivals), -np.inf),
    )
    for number, measures in enumerate(questions):
        count = min(len(measures["subclass"]), rivals)
        tables[number, :count], absent[number, :count] = _table(measures, names, count), 0

    def cost(weights: Floats) -> tuple[float, Floats]:
        odds, away = rows @ weights, weights - priors
        loss = (np.logaddexp(0, odds) - worth * odds).sum() + SPREAD * away @ away / 2
        gradient = rows.T @ (special.expit(odds) - worth) + SPREAD * away
        if len(questions):
            shares = special.log_softmax(tables @ weights + absent, axis=1)
            loss -= ORDER_WEIGHT * shares[:, 0].sum()
            gradient += ORDER_WEIGHT * (np.tensordot(np.exp(shares), tables, 2) - tables[:, 0].sum(axis=0))
        return loss, gradient

    bounds = [(None, None) if n in CONSTANTS else (None, 0) if n in AGAINST else (0, None) for n in names]
    found = optimize.minimize(cost, priors, jac=True, method="L-BFGS-B", bounds=bounds).x
    return {
        name: round(float(weight), 2)
        for name, weight in zip(names, found, strict=True)
        if abs(weight) >= 0.005
    }


def _once_read(
    weights: Mapping[str, float], gaps: Sequence[Labelled], questions: Sequence[Measures]
) -> dict[str, float]:
    def with_odds(measures: Measures) -> Measures:
        return measures | {SO_FAR: log_odds(weights, {n: v for n, v in measures.items() if n in weights})}

    names = (SO_FAR, IMPLIED, CONTRADICTED, "subclass", "relation")
    labelled = [Labelled(with_odds(measures), worth) for measures, worth in gaps]
    return fit(names, labelled, list(map(with_odds, questions)), CLASS_QUERY.read)


def learn(examples: Sequence[Examples]) -> Weights:
    gaps = [part.gaps for part in examples]
    definitions = [part.definitions for part in examples if len(part.definitions.worth)]
    questions = [question for part in examples for question in part.questions]
    names = {name for measures, _ in gaps for name in measures}.union(Fault) - {IMPLIED, CONTRADICTED}
    gap, answer = fit(names, gaps), fit(names, gaps, questions)
    return Weights(
        gap=gap,
        answer=answer,
        read_gap=_once_read(gap, gaps, ()),
        read_answer=_once_read(answer, gaps, questions),
        definition=fit({name for measures, _ in definitions for name in measures}, definitions),
    )


def write(examples: Sequence[Examples]) -> None:
    """One line for each set of weights."""
    lines = []
    for namespace in (ANY_OTHER, *sorted({part.namespace for part in examples})):
        weights = learn([part for part in examples if part.namespace != namespace])
        lines.append(f"{json.dumps(namespace)}: {json.dumps(weights._asdict())}")
    sets = ",\n".join(lines)
    SHIPPED.write_text(f'{{"version": {VERSION}, "without": {{\n{sets}\n}}}}\n', encoding="utf-8")


if __name__ == "__main__":
    options, entailment = arguments(__doc__, list(SOURCES)), find_entailment()
    if entailment is None:
        raise SystemExit("run `owlembed download` first")
    gathered = []
    for source in options.only:
        earlier, release = (
            path and owlembed.load(options.data / path, ignore_imports=source != "OEO")
            for path in SOURCES[source]
        )
        gathered.append(gather(source, earlier, owlembed.train(earlier), release, entailment))
    write(gathered)
