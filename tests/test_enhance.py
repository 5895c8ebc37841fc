import pytest

import owlembed
from owlembed.logic.vocabulary import ENTAILED, RELATED_TO_ALL
from tests.helpers import ORCHARD, T, axiom, axioms, hermit, ofn, write

BODY = """
SubClassOf(Annotation(rdfs:comment "why") :A ObjectSomeValuesFrom(:r ObjectSomeValuesFrom(:s :B)))
SubClassOf(ObjectSomeValuesFrom(:s :A) ObjectSomeValuesFrom(:r :C))
EquivalentClasses(:D ObjectIntersectionOf(:A ObjectSomeValuesFrom(:s :B) ObjectSomeValuesFrom(:s :C)))
SubClassOf(ObjectSomeValuesFrom(:r :B) :C) SubClassOf(:B ObjectSomeValuesFrom(:r owl:Thing))
ObjectPropertyAssertion(:r :a :b) SubClassOf(:C ObjectAllValuesFrom(:r ObjectSomeValuesFrom(:s :B)))
"""
NESTED, GENERAL, DEFINITION = map(axiom, BODY.strip().split("\n")[:3])


def marked(ontology, prop=RELATED_TO_ALL):
    found = ontology.documents[0].axiom_annotations
    values = {bare: {value for key, value in pairs if key == prop} for bare, pairs in found.items()}
    return {bare: found for bare, found in values.items() if found}


@pytest.fixture
def source(tmp_path):
    return write(tmp_path, "in.ofn", ofn(BODY))


def test_each_role_on_a_right_side_is_marked_and_counted(cli, oracle, source, tmp_path):
    report = cli("enhance", source, "--json").json
    expected = {NESTED: {T + "r", T + "s"}, GENERAL: {T + "r"}, DEFINITION: {T + "s"}}
    assert [(row["label"], row["axioms"], row["restrictions"]) for row in report["roles"]] == [
        ("r", 2, 2),
        ("s", 2, 3),
    ]
    assert (report["strengthened"], report["axioms"]) == (3, 7)
    assert marked(owlembed.enhance(owlembed.load(source)).ontology) == expected
    oracle.ask("save", tmp_path / report["output"], "rdfxml", tmp_path / "resaved.owl")
    resaved = owlembed.load("resaved.owl")
    assert (marked(resaved), resaved.axioms) == (expected, axioms(BODY))
    assert resaved.names.label(RELATED_TO_ALL) == "related to all"
    assert len(resaved.documents[0].axiom_annotations[NESTED]) == 3


def test_enhancing_again_changes_nothing_but_for_new_exemptions(cli, source, tmp_path):
    cli("enhance", source, "--entailed", 2, "-o", "all.ofn")
    assert "exempt" in cli("enhance", "all.ofn", "--exempt", "s", "-o", "once.ofn").out
    assert set().union(*marked(owlembed.load("once.ofn")).values()) == {T + "r"}
    for options in ([], ["--exempt", "s", "--entailed", 2]):
        cli("enhance", "once.ofn", *options, "-o", "twice.ofn")
        assert (tmp_path / "twice.ofn").read_bytes() == (tmp_path / "once.ofn").read_bytes()
    assert "every role is exempt" in cli("enhance", "once.ofn", "--exempt", "r").err


def test_entailed_axioms_are_new_bounded_annotated_and_confirmed_by_hermit(cli, oracle, orchard, tmp_path):
    assert cli("enhance", ORCHARD, "--entailed", 40, "-o", "more.ofn", "--json").json["entailed"] == 40
    more = owlembed.load("more.ofn")
    added = more.axioms - orchard.axioms
    assert (len(added), set(marked(more, ENTAILED))) == (40, added)
    assert {type(sup) for _, _, sup in added} == {str, tuple}
    cli("enhance", "more.ofn", "--entailed", 0, "-o", "plain.ofn")
    assert owlembed.load("plain.ofn").axioms == orchard.axioms
    assert hermit(oracle, tmp_path / "plain.ofn", added, tmp_path) == added


def test_an_unknown_role_or_an_inconsistent_ontology_is_refused(cli, tmp_path):
    assert "did you mean 'part of'" in cli("enhance", ORCHARD, "--exempt", "part off").err
    source = write(tmp_path, "in.ofn", ofn("ClassAssertion(owl:Nothing :a)"))
    assert "inconsistent" in cli("enhance", source, "--entailed", 5).err
    assert list(tmp_path.iterdir()) == [source]
