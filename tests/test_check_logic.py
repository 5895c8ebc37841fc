"""The logical part of `check`: worked cases, and random edits judged by ELK and by a fresh reasoner."""

import random

import pytest

import owlembed
from owlembed.changes import Change, Decided
from owlembed.checking.check import check
from owlembed.logic.terms import AND, CHAIN, EQUIVALENT, SOME, SUBCLASS, make
from owlembed.support.errors import QueryError
from tests.helpers import T, axiom, inline, save_axioms
from tests.oracle import JARS
from tests.oracle.taxonomy import classification, only_in

BOATS = """
    SubClassOf(:Sloop :Boat) SubClassOf(:Boat :Vessel) SubClassOf(:Keel :Part) DisjointClasses(:Vessel :Part)
    SubClassOf(:Dinghy :Boat) SubClassOf(:Skiff :Dinghy) SubClassOf(:Oar ObjectSomeValuesFrom(:partOf :Dinghy))
    EquivalentClasses(:KeelBoat ObjectIntersectionOf(:Boat ObjectSomeValuesFrom(:hasPart :Keel)))
"""
RETIRED = 'AnnotationAssertion(owl:deprecated :{} "true"^^xsd:boolean)'


def edited(more, base=BOATS, **options):
    return check(inline(base + more), inline(base), logic_only=True, **options)


def audited(body, **options):
    return check(inline(body), logic_only=True, **options)


def summary(report):
    return [(problem.kind, problem.text) for problem in report.problems]


def test_an_unsatisfiable_class_is_reported_once_with_those_that_it_takes_along():
    report = edited("SubClassOf(:Dinghy :Keel)")
    (problem,) = report.problems
    assert problem.terms == (T + "Dinghy", T + "Oar", T + "Skiff")
    assert problem.axiom == problem.because[0] == axiom("SubClassOf(:Dinghy :Keel)")
    assert len(problem.because) == 5
    assert problem.remedy == Change.remove(problem.axiom)
    assert report.fails()
    assert report.gained == report.lost == []


def test_what_the_base_had_is_not_reported():
    base = BOATS + "SubClassOf(:Dinghy :Keel) SubClassOf(:Sloop :Vessel) SubClassOf(:Part :Keel)"
    assert summary(edited("SubClassOf(:Ketch :Boat)", base)) == []
    assert [kind for kind, _ in summary(audited(base))] == ["unsatisfiable", "equivalence", "redundant"]
    assert summary(edited("SubClassOf(:Pram :Dinghy)", base)) == [("unsatisfiable", "Pram is unsatisfiable")]


def test_inconsistency_is_one_error():
    report = edited("ClassAssertion(:Sloop :a) ClassAssertion(:Keel :a)")
    (problem,) = report.problems
    assert problem.text == "The ontology is inconsistent"
    assert problem.evidence.count("the edit adds") == 2
    assert report.remedies == []


def test_an_equivalence_is_an_error_unless_it_is_stated():
    (problem, *_) = edited("SubClassOf(:Boat :Skiff)").problems
    assert problem.text == "Boat, Dinghy and Skiff are equivalent"
    assert problem.axiom == axiom("SubClassOf(:Boat :Skiff)")
    assert not edited("EquivalentClasses(:Craft :Vessel)").fails()
    assert summary(edited("SubClassOf(owl:Thing :Entity)")) == [
        ("equivalence", "Entity and owl:Thing are equivalent")
    ]


@pytest.mark.parametrize(
    ("annotations", "evidence", "better"),
    [
        ("AnnotationAssertion(obo:IAO_0100001 :Yacht :Sloop)", "replaced by Sloop", "Sloop"),
        (f'AnnotationAssertion(obo:IAO_0100001 :Yacht "{T}Sloop")', "replaced by Sloop", "Sloop"),
        (
            "AnnotationAssertion(obo:IAO_0100001 :Yacht :Cutter) AnnotationAssertion(obo:IAO_0100001 :Cutter :Sloop) Declaration(Class(:Cutter))",
            "replaced by Sloop",
            "Sloop",
        ),
        ("AnnotationAssertion(obo:IAO_0100001 :Yacht :Yacht)", "Yacht is obsolete", None),
        ("", "Yacht is obsolete", None),
    ],
)
def test_an_obsolete_term_comes_with_its_replacement(annotations, evidence, better):
    use, retired = "SubClassOf(:Racer :Yacht)", RETIRED.format("Yacht") + annotations
    for report in (
        edited(use, BOATS + retired),
        edited(retired, BOATS + use),
        audited(BOATS + use + retired),
    ):
        (problem,) = report.problems
        assert (problem.kind, problem.terms) == ("obsolete", (T + "Racer", T + "Yacht"))
        assert problem.evidence.endswith(evidence)
        assert problem.remedy == (
            better and Change.replace(axiom(use), axiom(f"SubClassOf(:Racer :{better})"))
        )


def test_an_obsolete_term_may_be_filed_away_but_not_keep_its_parents():
    filed = RETIRED.format("Yacht") + "SubClassOf(:Yacht :ObsoleteClass)" + RETIRED.format("ObsoleteClass")
    assert summary(edited(filed)) == []
    (problem,) = edited(RETIRED.format("Sloop")).problems
    assert problem.remedy == Change.remove(axiom("SubClassOf(:Sloop :Boat)"))


def test_gained_and_lost_are_direct_and_say_why():
    keel = "SubClassOf(:Dinghy ObjectSomeValuesFrom(:hasPart :Keel))"
    (gained,) = edited(keel).gained
    assert (gained.text, gained.stated) == ("Dinghy SubClassOf KeelBoat", False)
    assert gained.reason == "the edit adds Dinghy SubClassOf hasPart some Keel"
    undone = check(inline(BOATS), inline(BOATS + keel), logic_only=True)
    assert [(lost.text, lost.reason) for lost in undone.lost] == [
        (gained.text, gained.reason.replace("adds", "removes"))
    ]


def test_an_edit_can_make_an_old_axiom_redundant():
    (problem,) = edited("SubClassOf(:Sloop :Yacht) SubClassOf(:Yacht :Boat)").problems
    assert (problem.kind, problem.text) == ("redundant", "Sloop SubClassOf Boat")
    assert problem.evidence == "it is under Yacht, which is under Boat"


def test_of_two_equivalent_parents_only_the_edits_is_redundant():
    base = BOATS + "EquivalentClasses(:Boat :Barque)"
    assert summary(edited("SubClassOf(:Sloop :Barque)", base)) == [("redundant", "Sloop SubClassOf Barque")]


def test_scope():
    more = (
        "SubClassOf(:Skiff :Boat) SubClassOf(:Fin :Keel) SubClassOf(:Oar ObjectSomeValuesFrom(:partOf :Boat))"
    )
    assert len(edited(more).problems) == 2
    under = edited(more, under=["Vessel"])
    assert (summary(under), under.gained) == ([("redundant", "Skiff SubClassOf Boat")], [])
    assert summary(edited(more, relations=["partOf"])) == [("redundant", "Oar SubClassOf partOf some Boat")]
    with pytest.raises(QueryError, match="did you mean Vessel"):
        edited(more, under=["Vesel"])


def test_decisions_silence_all_but_an_unsatisfiable_class_or_an_error_that_waits_to_be_applied():
    more = "SubClassOf(:Dinghy :Keel) SubClassOf(:Sloop :Vessel) SubClassOf(:Part :Keel)"
    changes = frozenset(finding.change for finding in edited(more).remedies)
    assert len(changes) == 3
    accepted = edited(more, decided=Decided(withheld=changes))
    assert [kind for kind, _ in summary(accepted)] == ["unsatisfiable", "equivalence"]
    rejected = edited(more, decided=Decided(withheld=changes, declined=changes))
    assert [kind for kind, _ in summary(rejected)] == ["unsatisfiable"]
    assert (rejected.remedies, rejected.silenced) == ([], 2)


def random_axiom(dice, size):
    def cls():
        return f"{T}C{dice.randrange(size)}"

    def restriction():
        return (SOME, T + dice.choice("rs"), cls())

    sub, sup = sorted([cls(), cls()], reverse=dice.random() < 0.92)
    return dice.choices(
        [
            (SUBCLASS, sub, sup),
            (SUBCLASS, sub, restriction()),
            make(EQUIVALENT, [sub, make(AND, [sup, restriction()])]),
            make(EQUIVALENT, [sub, f"{T}Twin{dice.randrange(2)}"]),
            (SUBCLASS, make(AND, [cls(), restriction()]), cls()),
            make("DisjointClasses", [sub, T + "Twin0"]),
            ("ObjectPropertyDomain", T + "s", cls()),
            ("TransitiveObjectProperty", T + "r"),
            ("SubObjectPropertyOf", (CHAIN, T + "s", T + "r"), T + "s"),
        ],
        [20, 10, 4, 1, 1, 0.5, 0.5, 1, 0.5],
    )[0]


def random_edit(seed, folder):
    dice = random.Random(seed)
    base = [random_axiom(dice, 10) for _ in range(22)]
    changed = base[dice.randrange(4) :] + [random_axiom(dice, 11) for _ in range(dice.randrange(4))]
    return save_axioms(folder / "base.ofn", set(base)), save_axioms(folder / "edit.ofn", set(changed))


def test_random_edits_gain_and_lose_what_elk_says(java, tmp_path):
    elk, seen = java("Taxonomy.java", JARS), 0
    for seed in range(60):
        base, edit = random_edit(seed, tmp_path)
        before, after = classification(elk, base), classification(elk, edit)
        report = check(owlembed.load(edit), base, logic_only=True)
        assert {row.axiom for row in report.gained} == only_in(after, before), seed
        assert {row.axiom for row in report.lost} == only_in(before, after), seed
        seen += len(report.gained) + len(report.lost)
    assert seen > 100


def test_all_redundant_axioms_can_go_together(tmp_path):
    seen = 0
    for seed in range(100):
        base, edit = random_edit(seed, tmp_path)
        ontology = owlembed.load(edit)
        for report in (check(ontology, logic_only=True), check(ontology, base, logic_only=True)):
            redundant = {problem.axiom for problem in report.problems if problem.kind == "redundant"}
            rest = ontology.with_axioms(ontology.axioms - redundant)
            assert all(map(rest.entails, redundant)), seed
            seen += len(redundant)
    assert seen > 100


TAXA = """
    DisjointClasses(:Bird :Mammal) SubClassOf(:Finch :Bird) SubClassOf(:Whisker :Hair)
    AnnotationAssertion(obo:RO_0002161 :Hair :Bird) AnnotationAssertion(obo:RO_0002175 :Bristle :Finch)
    SubClassOf(:Bristle :Filament) AnnotationAssertion(:excluded_subClassOf :Quill :Hair)
    SubClassOf(:Flock ObjectAllValuesFrom(:hasMember :Bird)) SubClassOf(:Charm :Flock)
    InverseObjectProperties(:eats :eatenBy) ObjectPropertyDomain(:eatenBy :Mammal)
"""


@pytest.mark.parametrize(
    ("added", "text", "evidence"),
    [
        ("SubClassOf(:Whisker ObjectSomeValuesFrom(obo:RO_0002162 :Finch))", "Whisker is unsatisfiable", "by a taxon constraint"),
        ("SubClassOf(:Bristle :Whisker)", "Bristle and (RO:0002162 some Finch) is unsatisfiable, but is said to be present", "Whisker SubClassOf Hair"),
        ("SubClassOf(:Flock ObjectSomeValuesFrom(:hasMember :Mammal))", "Flock is unsatisfiable", "hasMember only Bird"),
        ("SubClassOf(:Whisker ObjectSomeValuesFrom(:eats :Finch))", "Whisker is unsatisfiable", "eatenBy Domain Mammal"),
        ("SubClassOf(:Quill :Whisker)", "Quill SubClassOf Hair", "records this parent as excluded"),
    ],
)  # fmt: skip
def test_what_classification_alone_does_not_see(added, text, evidence):
    base = TAXA + "Declaration(ObjectProperty(obo:RO_0002162))"
    (problem,) = edited(added, base).problems
    assert (problem.text, problem.axiom) == (text, axiom(added))
    assert evidence in problem.evidence
    assert summary(edited("SubClassOf(:Wren :Bird)", base + added)) == []
