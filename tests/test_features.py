"""Every feature and every candidate source, against values worked out by hand.

Saved rankers read these features, so a value here must never need changing.
"""

from dataclasses import replace
from functools import cache
from math import exp, log, log1p

import numpy as np
import pytest
import torch

import owlembed
from owlembed.embedding.boxes import add
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.method import Geometric
from owlembed.ranking import subjects
from owlembed.ranking.inputs import RankerInputs
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.structure import IS_A
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples
from tests.helpers import T, inline

SYNONYM = "<http://www.geneontology.org/formats/oboInOwl#hasExactSynonym>"
CENTRES = {"B": 1, "C": 3, "D": 6, "r": 10}


class Line(Geometric):
    """A term is a point on a line, at 0 or at its place in CENTRES. A score is minus a distance."""

    def some(self, role, filler):
        return add(role, filler)

    def nf1(self, sub, sup):
        raise NotImplementedError


def stating(axioms, more=""):
    """`A < B` stands for A ⊑ B, and `A < r B` for A ⊑ ∃r.B. A name alone is declared."""
    written = []
    for axiom in axioms.split(","):
        match axiom.split():
            case [name]:
                written.append(f"Declaration(Class(:{name}))")
            case [sub, "<", sup]:
                written.append(f"SubClassOf(:{sub} :{sup})")
            case [sub, "<", role, filler]:
                written.append(f"SubClassOf(:{sub} ObjectSomeValuesFrom(:{role} :{filler}))")
    return " ".join([*written, more])


@cache
def scorer_of(body):
    ontology = inline(body)
    forms = ontology.forms
    rows = [[CENTRES.get(name.removeprefix(T), 0.0), 0.0] for name in (*forms.concepts, *forms.roles)]
    embedding = Embedding(Line(owlembed.Settings(dim=1)), forms.concepts, forms.roles, [], torch.tensor(rows))
    return Scorer(OntologyTables.of(ontology, words=True), embedding, RankerInputs.current())


def triple(scorer, candidate):
    forms, (sub, _, *role, target) = scorer.tables.forms, candidate.split()
    return (
        forms.concept_ids[T + sub],
        forms.role_ids[T + role[0]] if role else IS_A,
        forms.concept_ids[T + target],
    )


@cache
def all_features(body):
    """Of every possible candidate at once, so that a mix-up of rows shows."""
    scorer = scorer_of(body)
    ids, roles = np.flatnonzero(scorer.tables.eligible), range(IS_A, len(scorer.tables.forms.roles))
    rows = [(row, role, target) for row in range(len(ids)) for role in roles for target in ids]
    features = scorer.features(subjects.concepts(scorer.tables, scorer.embedding, ids), Triples.of(rows))
    return {(ids[row], role, target): i for i, (row, role, target) in enumerate(rows)}, features


LINE = stating("A < B, C < r A, D < r B")
TREES = stating("""
    Tree < Plant, Evergreen < Plant, Conifer < Evergreen, Oak < Tree, Elm < Tree, Holly < Tree, Pine < Tree,
    Holly < Evergreen, Pine < Conifer, Holm < Oak, Holm < Evergreen, Cork < Oak, Hybrid < Oak, Hybrid < Conifer""")
PARTS = stating("""
    Oak < Tree, Oak < has OakLeaf, OakLeaf < Leaf, OakLeaf < of Oak, OakLeaf < has Lobe, TreeLeaf < Leaf,
    TreeLeaf < of Tree, TreeLeaf < has Vein, Acorn < Nut, Acorn < of Oak, Twig < has Leaf""")
DEFINED = stating(
    "Fancy < Ornament, Plain < Ornament, Fancy < Leaf, OakLeaf < Leaf",
    """SubClassOf(ObjectIntersectionOf(:Leaf :Green) :GreenLeaf) SubClassOf(ObjectIntersectionOf(:GreenLeaf :Lobed) :Fancy)
    SubClassOf(ObjectSomeValuesFrom(:has :Lobe) :Lobed)""",
)
RELATED = stating("""
    Oak < Tree, Tree < Plant, Leaf < of Plant, OakLeaf < Leaf, OakLeaf < of Tree, OakLeaf < has Lobe, ElmLeaf < Leaf,
    DryLeaf < Leaf, DryLeaf < of Oak, DryLeaf < has Lobe, Bud < OakLeaf, Bud < of Oak, Sprig < OakLeaf""")
ALIKE = stating("RedOak, OldElm, RedElm < Tree, Tree < Plant, OldOak < Plant, OldOak < has Bark")
WORDS = stating(
    """Oak < Tree, Leaf < GreenOrgan, OakLeaf < Leaf, RedOakLeaf < Leaf, TreeLeaf < Leaf, DeadFoliage, PlantOrgan,
    OakGall < on OakLeaf, Mite < on OakLeaf""",
    f'AnnotationAssertion({SYNONYM} :RedOakLeaf "crimson foliage") AnnotationAssertion(obo:IAO_0000115 :Mite "A pest of the oak.")',
)
# Among the 11 labels of WORDS, the weight of a word that one, two or four have.
ONCE, TWICE, OAK = (log((11 + 2) / (labels + 1)) for labels in (1, 2, 4))
LEAF = OAK
CONTRASTS = stating("""
    Stage1, Stage2, NonWoodyStem, WoodyStem, X_0001, OakLeaf < TreeLeaf, OakBark < TreeBark,
    OakRoot, TreeRoot, OakSeed, TreeSeed, OakBud, TreeBud""")
# In each of these three, five pairs fit the pattern. It holds for two of them, and directly for one.
DIFFERENCES = stating(
    "DryOak < Oak, DryElm < Snag, Snag < Elm, DryAsh, Ash, DryFir, Fir, Driftwood, Yew",
    f'AnnotationAssertion({SYNONYM} :Driftwood "dry yew")',
)
SUBSTITUTIONS = stating("""
    Oak < Tree, Elm < Tree, Ash < Tree, Fir < Tree, Yew < Tree,
    OakLeaf < TreeLeaf, ElmLeaf < Blade, Blade < TreeLeaf, AshLeaf, FirLeaf, YewLeaf""")
RELATED_SUBSTITUTIONS = stating("""
    Bud < of Tree, Bark < of Tree, Root < of Tree, Twig < of Tree, Seed < of Tree, BudGrowth < of TreeGrowth,
    BarkGrowth < Swelling, Swelling < of TreeGrowth, RootGrowth, TwigGrowth, SeedGrowth""")
RECORD = {"label": 2, "confidence": 2 / 5.5, "directness": 1 / 5.5, "support": log1p(2), "failures": log1p(3)}


def pattern(kind):
    """The record above for one kind of pattern, and nothing for the others."""
    return {
        f"pattern {k} {name}": value if k == kind else 0 for k in range(3) for name, value in RECORD.items()
    }


# fmt: off
WORKED = [
    (LINE, "A < D", {  # A's new answers are C at 3 and D at 6. Its parent is at 1.
        "score": -log1p(6), "score among subjects": -log1p(6 + log(exp(-6) + exp(-5) + exp(-3) + 1)),
        "gap to best": -log1p(3), "log share": -log1p(3 + log(1 + exp(-3))), "rank": log1p(1), "gap to parents": -log1p(5),
    }),
    (LINE, "A < r B", {"score": -log1p(11), "gap to best": -log1p(1), "log share": -log1p(1 + log(1 + exp(-1)))}),
    (LINE, "B < A", {
        "score among subjects": -log1p(1 + log(1 + exp(-1) + exp(-3) + exp(-6))), "gap to best": 0, "rank": 0, "gap to parents": 0,
    }),

    (TREES, "Oak < Evergreen", {
        "subject's parents": log1p(1), "target's parents": log1p(1), "subject's ancestors": log1p(3), "target's ancestors": log1p(2),
        "subject's children": log1p(3), "target's children": log1p(3), "target's descendants": log1p(6), "siblings": log1p(4),
        "ancestors gained": log1p(1), "ancestors shared": 1 / 3, "target's parents held": 1, "parents shared": 0,
        "parents over target": 0, "siblings under target": 2 / 4, "siblings with target as parent": 1 / 4,
        "children under target": 2 / 3, "children with target as parent": 1 / 3, "is parent": 0, "is ancestor": 0, "is descendant": 0,
    }),
    (TREES, "Hybrid < Pine", {
        "subject's ancestors": log1p(6), "target's ancestors": log1p(5), "target's descendants": log1p(1), "siblings": log1p((3 + 2) / 2),
        "ancestors shared": 4 / 6, "parents shared": 1 / 2, "parents over target": 1 / 2, "siblings under target": (0 + 1 / 2) / 2,
        "children under target": 0, "children with target as parent": 0,
    }),
    (TREES, "Elm < Holm", {"ancestors gained": log1p(3), "target's parents held": 0, "parents over target": 1, "parents shared": 0, "siblings with target as parent": 0}),
    (TREES, "Holm < Oak", {
        "is parent": 1, "is ancestor": 1, "is child": 0, "subject's parents": log1p(2), "target's parents": log1p(1),
        "subject's children": 0, "target's children": log1p(3),
    }),
    (TREES, "Oak < Plant", {"is parent": 0, "is ancestor": 1, "target's parents": 0, "target's children": log1p(2)}),
    (TREES, "Tree < Oak", {"is child": 1, "is descendant": 1}),
    (TREES, "Plant < Oak", {"is child": 0, "is descendant": 1}),

    (PARTS, "OakLeaf < TreeLeaf", {"entailed": 0, "target's restrictions held": 1 / 2, "restrictions held by target": 0, "related through reasoning": 0}),
    (PARTS, "TreeLeaf < OakLeaf", {"target's restrictions held": 0, "restrictions held by target": 1 / 2, "restrictions shared": 0}),
    (PARTS, "OakLeaf < Acorn", {
        "restrictions shared": 1 / 2, "target related to filler": 1 / 2, "target related to parent": 0,
        "subject's restrictions": log1p(2), "target's restrictions": log1p(1), "like-restricted with target as parent": 0,
    }),
    (PARTS, "OakLeaf < Nut", {"like-restricted with target as parent": (1 / 2 + 0) / 2, "target's restrictions": 0, "target's referrers": 0}),
    (PARTS, "OakLeaf < has Oak", {
        "related": 1, "related back": 1, "fillers over target": 1 / 2, "subject's referrers": log1p(1), "target's referrers": log1p(2),
    }),
    (PARTS, "OakLeaf < of Tree", {"entailed": 1, "related": 0, "related through reasoning": 1, "related back": 0, "fillers over target": 0}),
    (PARTS, "OakLeaf < Twig", {"target related to parent": 1, "target related to filler": 0}),
    (PARTS, "Acorn < Oak", {"related": 1, "related back": 0, "subject's restrictions": log1p(1), "subject's referrers": 0}),

    (DEFINED, "OakLeaf < GreenLeaf", {"target's conjuncts held": 1 / 2, "target's conjuncts": log1p(2), "subject's conjuncts": 0, "conjuncts unmet": 0}),
    (DEFINED, "Fancy < Lobed", {
        "is conjunct": 1, "is nested conjunct": 1, "conjuncts unmet": log1p(3), "subject's conjuncts": log1p(2), "target's conjuncts": 0,
        "target's sufficient restrictions": log1p(1), "subject's sufficient restrictions": 0, "target's conjuncts held": 0,
    }),
    (DEFINED, "Fancy < Green", {"is conjunct": 0, "is nested conjunct": 1, "is conjunct of children": 0}),
    (DEFINED, "Ornament < Green", {"is conjunct of children": 1 / 2, "is nested conjunct": 0}),
    (DEFINED, "Lobed < Leaf", {"subject's sufficient restrictions": log1p(1), "target's sufficient restrictions": 0}),
    (DEFINED, "Fancy < has Lobe", {"restriction in definition": 1}),
    (DEFINED, "Plain < has Lobe", {"restriction in definition": 0}),

    (RELATED, "OakLeaf < of Oak", {
        "relation": 1, "role's uses": log1p(4), "restriction's users": log1p(2), "siblings with restriction": 1 / 3,
        "children with restriction": 1 / 2, "like-restricted with restriction": (0 + 1 / 2) / 2, "siblings with role": 2 / 3,
        "role stated": log1p(1), "narrows stated filler": log1p(1), "role inherited": log1p(2), "narrows inherited filler": log1p(2),
    }),
    (RELATED, "OakLeaf < of Lobe", {
        "restriction's users": 0, "siblings with restriction": 0, "children with restriction": 0, "like-restricted with restriction": 0,
        "role stated": log1p(1), "narrows stated filler": 0, "role inherited": log1p(2), "narrows inherited filler": 0,
    }),
    (RELATED, "OakLeaf < Oak", {"relation": 0, "role's uses": 0, "role stated": 0, "role inherited": 0, "siblings with role": 0}),

    # Each shared word is in two labels, so 'red oak' has the cosine 1/2 with 'red elm' and with 'old oak'.
    (ALIKE, "RedOak < RedElm", {"similar name": 1 / 2, "most similar name": 1 / 2, "similar names with target as parent": 0}),
    (ALIKE, "RedOak < Tree", {"similar name": 0, "similar names under target": 1 / 2, "similar names related to target": 0}),
    (ALIKE, "RedOak < Plant", {"similar names with target as parent": 1 / 2, "similar names under target": 1}),
    (ALIKE, "RedOak < has Bark", {"similar names related to target": 1 / 2, "similar names with restriction": 1 / 2}),
    (ALIKE, "Tree < has Bark", {"most similar name": 0, "similar names with restriction": 0}),

    (WORDS, "RedOakLeaf < TreeLeaf", {
        "words of target in subject": LEAF / (TWICE + LEAF), "words of target in ancestors": LEAF / (TWICE + LEAF),
        "words of target in ancestors of parts": 1, "words of subject in target": LEAF / (ONCE + OAK + LEAF),
        "words only in subject": log1p(2), "words only in target": log1p(1), "same first word": 0, "same last word": 1,
        "word pairs of target in subject": 0, "new words of subject in target": 0, "words of subject in children": 0,
        "typical words in subject": 0, "words of target in referrers": 0, "words of subject in referrers": 0,
    }),
    (WORDS, "RedOakLeaf < OakLeaf", {
        "new words of subject in target": OAK / (ONCE + OAK), "name inside subject's": 2 / 3, "name inside target's": 0,
        "words of subject in referrers": OAK / 2 / (ONCE + OAK + LEAF), "words only in subject": log1p(1), "words only in target": 0,
    }),
    (WORDS, "OakLeaf < RedOakLeaf", {"word pairs of target in subject": 1 / 2, "name inside target's": 2 / 3, "name inside subject's": 0, "words of subject in target": 1}),
    (WORDS, "RedOakLeaf < DeadFoliage", {"words of target in subject": 0, "words of target in synonyms": 1 / 2, "words of target in ancestors of parts": 1 / 2}),
    (WORDS, "OakLeaf < PlantOrgan", {"words of target in synonyms": 0, "words of target in ancestors": TWICE / (ONCE + TWICE)}),
    (WORDS, "OakLeaf < OakGall", {"words of target in referrers": 1 / 2, "same first word": 1, "same last word": 0}),
    (WORDS, "OakLeaf < Leaf", {  # of the three children, all have 'leaf', two 'oak', one 'red' and one 'tree'
        "words of subject in children": (2 / 3 + 1) / 2, "typical words in subject": (9 * LEAF + 4 * OAK) / (9 * LEAF + 4 * OAK + ONCE + TWICE),
    }),
    (WORDS, "Mite < Oak", {"named in definition": 1 / 4**0.5, "names subject in definition": 0}),  # four words come before it
    (WORDS, "Oak < Mite", {"named in definition": 0, "names subject in definition": 1 / 4**0.5}),

    (CONTRASTS, "Stage1 < Stage2", {"numbers differ": 1, "one name negates the other": 0, "subject is nameless": 0, "target is nameless": 0}),
    (CONTRASTS, "Stage1 < OakLeaf", {"numbers differ": 0}),
    (CONTRASTS, "NonWoodyStem < WoodyStem", {"one name negates the other": 1}),
    (CONTRASTS, "WoodyStem < NonWoodyStem", {"one name negates the other": 1}),
    (CONTRASTS, "X_0001 < Stage1", {"subject is nameless": 1, "target is nameless": 0}),
    (CONTRASTS, "Stage1 < X_0001", {"subject is nameless": 0, "target is nameless": 1}),
    (CONTRASTS, "OakRoot < TreeRoot", {"swap subsumes": log1p(2), "swap contrasts": log1p(3), "swap confidence": 2 / (2 + 3 + 1)}),
    (CONTRASTS, "TreeRoot < OakRoot", {"swap subsumes": 0, "swap contrasts": log1p(5), "swap confidence": 0}),

    (DIFFERENCES, "DryAsh < Ash", pattern(0)),
    (DIFFERENCES, "Driftwood < Yew", {"pattern 0 label": 1}),
    (SUBSTITUTIONS, "AshLeaf < TreeLeaf", pattern(1)),
    (RELATED_SUBSTITUTIONS, "RootGrowth < of TreeGrowth", pattern(2)),
]
# fmt: on


@pytest.mark.parametrize(("body", "candidate", "expected"), WORKED, ids=[case[1] for case in WORKED])
def test_worked_values(body, candidate, expected):
    places, features = all_features(body)
    place = places[triple(scorer_of(body), candidate)]
    assert {name: features[name][place] for name in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "body", dict.fromkeys(body for body, _, _ in WORKED), ids=lambda body: body.split()[0]
)
def test_a_feature_depends_on_its_own_candidate_alone(body):
    scorer, (places, features) = scorer_of(body), all_features(body)
    chosen = np.random.default_rng(0).permutation(len(places))[: len(places) // 2]
    batch = subjects.concepts(scorer.tables, scorer.embedding, np.arange(scorer.tables.structure.size))
    for name, values in scorer.features(batch, Triples.of(places).take(chosen)).items():
        assert np.allclose(values, features[name][chosen], atol=1e-5), name


@pytest.mark.parametrize("form", ["class", "nf2", "nf4"])
def test_the_form_of_the_subject(form):
    scorer = scorer_of(LINE)
    subject, role, target = triple(scorer, "A < D")
    batch = replace(subjects.concepts(scorer.tables, scorer.embedding, np.array([subject])), form=form)
    features = scorer.features(batch, Triples.of([(0, role, target)]))
    found = {name: values.tolist() for name, values in features.items() if name.startswith("form ")}
    assert found == {
        "form class": [0],
        "form nf2": [0],
        "form nf4": [0],
        "form new": [0],
        f"form {form}": [1],
    }


def test_every_feature_has_two_different_worked_values():
    for name in all_features(LINE)[1]:
        values = {expected[name] for _, _, expected in WORKED if name in expected}
        assert len(values) > 1 or name.startswith("form "), name


PROPOSED = [
    ("embedding", LINE, "A < C"),
    ("embedding", LINE, "A < r B"),
    ("siblings", TREES, "Elm < Evergreen"),
    ("siblings", RELATED, "ElmLeaf < has Lobe"),
    ("children", TREES, "Oak < Conifer"),
    ("children", RELATED, "OakLeaf < of Oak"),
    ("shared_restrictions", PARTS, "OakLeaf < Nut"),
    ("shared_restrictions", PARTS, "Acorn < has Lobe"),
    ("similar_names", ALIKE, "RedOak < Tree"),
    ("similar_names", ALIKE, "RedOak < has Bark"),
    ("mentions", WORDS, "Mite < Oak"),
    ("mentions", WORDS, "RedOakLeaf < on OakLeaf"),
    ("patterns", SUBSTITUTIONS, "AshLeaf < TreeLeaf"),
    ("patterns", RELATED_SUBSTITUTIONS, "RootGrowth < of TreeGrowth"),
    ("logic", DEFINED, "Fancy < Green"),
]


@pytest.mark.parametrize(("source", "body", "candidate"), PROPOSED, ids=[f"{s}: {c}" for s, _, c in PROPOSED])
def test_what_each_source_proposes(source, body, candidate):
    scorer = scorer_of(body)
    subject, role, target = triple(scorer, candidate)
    batch = subjects.concepts(scorer.tables, scorer.embedding, np.array([subject]))

    def shortlist(*sources):
        chosen = replace(scorer, inputs=scorer.inputs._replace(sources=sources))
        triples = chosen.superclasses(batch, entailed=True) if role == IS_A else chosen.relations(batch)
        return list(zip(*triples, strict=True))

    assert (0, role, target) in shortlist(source)
    assert shortlist() == []
