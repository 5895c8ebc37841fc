"""A later release stands in for the curator: it accepts what it entails, and rejects the rest."""

import random
import tempfile

import owlembed
from benchmarks.common import arguments, row
from benchmarks.gaps import BY_NAME
from owlembed.changes import UNDECIDED, Change, Decided, Kind
from owlembed.gaps.lists import listed, second_stage
from owlembed.ranking.tables import own_subjects
from owlembed.suggestions.vetting import vet
from owlembed.suggestions.whole import scored_triples

ROUNDS, LENGTH = 5, 100
KINDS = {Kind.SUBCLASS, Kind.RELATION}


def with_feedback(
    ontology: owlembed.Ontology, model: owlembed.Model, curator: owlembed.Ontology
) -> list[int]:
    counts = []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(ROUNDS):
            found = owlembed.suggest(
                ontology, model, top=LENGTH, kinds=KINDS, decisions=[folder] if number else []
            )
            owlembed.write_review(found, ontology, folder)
            review = owlembed.open_review(folder, ontology)
            accepted = [s for s in found if curator.reasoner.follows(s.axiom)]
            review.accept(*accepted)
            review.reject(*review.pending)
            counts.append(len(accepted))
    return counts


def without_feedback(
    ontology: owlembed.Ontology, model: owlembed.Model, curator: owlembed.Ontology
) -> list[int]:
    """The order never changes. Each round is vetted afresh, less what the rounds before have settled."""
    scorer, decided, counts = model.scorer(ontology), UNDECIDED, []
    stage = second_stage(ontology, model)
    scored = scored_triples(scorer, own_subjects(ontology), KINDS)
    for _ in range(ROUNDS):
        chosen = vet(ontology, listed(stage, scorer, *scored), LENGTH, varied=True, decided=decided)
        accepted = [c.axiom for c in chosen if curator.reasoner.follows(c.axiom)]
        withheld = decided.withheld | {Change.add(c.axiom) for c in chosen}
        decided = Decided(accepted=(*decided.accepted, *accepted), withheld=withheld)
        counts.append(len(accepted))
    return counts


def compare(
    name: str, ontology: owlembed.Ontology, model: owlembed.Model, curator: owlembed.Ontology
) -> None:
    for loop in (without_feedback, with_feedback):
        counts = loop(ontology, model, curator)
        row(name, loop.__name__.replace("_", " "), *counts, sum(counts[1:]))


if __name__ == "__main__":
    options = arguments(__doc__, [*BY_NAME, "uberon-gaps"])
    for part in options.only:
        if part in BY_NAME:
            old, new = BY_NAME[part].load(options.data)
        else:
            new = owlembed.load(options.data / "uberon/uberon-2015-04-23.obo.gz")
            stated = sorted((a for a in new.axioms if a[0] == "SubClassOf"), key=repr)
            old = new.with_axioms(new.axioms - set(random.Random(0).sample(stated, len(stated) // 50)))
        compare(part, old, owlembed.train(old), new)
