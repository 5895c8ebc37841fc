import os
import subprocess
import sys
from pathlib import Path

import pytest

import owlembed
from owlembed.logic.terms import HELPER
from tests.helpers import axiom, axioms, inline, ofn, write

EVERYTHING = Path(__file__).with_name("everything.ofn")


@pytest.mark.parametrize(
    ("stated", "fate", "reason", "left"),
    [
        ("SubClassOf(:A ObjectIntersectionOf(:B ObjectAllValuesFrom(:r :C)))", "weakened", "ObjectAllValuesFrom", "SubClassOf(:A :B)"),
        ("SubClassOf(:A ObjectMinCardinality(3 :r :B))", "weakened", "ObjectMinCardinality", "SubClassOf(:A ObjectSomeValuesFrom(:r :B))"),
        ("SubClassOf(:A ObjectAllValuesFrom(:r :C))", "dropped", "ObjectAllValuesFrom", ""),
        ("SubClassOf(:A ObjectUnionOf(:B :C))", "dropped", "ObjectUnionOf", ""),
        ("SubClassOf(ObjectIntersectionOf(:B ObjectMaxCardinality(1 :r)) :A)", "dropped", "ObjectMaxCardinality", ""),
        ("SubClassOf(:A ObjectSomeValuesFrom(ObjectInverseOf(:r) :B))", "dropped", "ObjectInverseOf", ""),
        ("FunctionalObjectProperty(:r)", "dropped", "FunctionalObjectProperty", ""),
        ("SubClassOf(ObjectUnionOf(:B :C) :A)", None, None, "SubClassOf(:B :A) SubClassOf(:C :A)"),
        ("SubClassOf(:A ObjectComplementOf(:B))", None, None, "SubClassOf(ObjectIntersectionOf(:A :B) owl:Nothing)"),
        ("ObjectPropertyDomain(ObjectInverseOf(:r) :A)", None, None, "ObjectPropertyRange(:r :A)"),
    ],
)  # fmt: skip
def test_what_is_left_of_an_axiom(stated, fate, reason, left):
    result = inline(stated).normalization
    assert [(loss.fate, loss.reason) for loss in result.losses] == ([(fate, reason)] if fate else [])
    assert set(result.forms.axioms()) == axioms(left)


def test_a_union_keeps_its_parts_under_it():
    ontology = inline("EquivalentClasses(:A ObjectUnionOf(:B :C))")
    assert ontology.normalization.tally() == {"read": 1, "kept": 0, "weakened": 1, "dropped": 0}
    assert {(sub[-1], sup[-1]) for sub, sup in ontology.reasoner.pairs()} == {("B", "A"), ("C", "A")}


def test_a_part_outside_el_still_links_the_axioms_that_share_it():
    only = "ObjectAllValuesFrom(:eats :Plant)"
    ontology = inline(
        f"EquivalentClasses(:Grazer ObjectIntersectionOf(:Animal {only})) SubClassOf(:Yak :Animal) SubClassOf(:Yak {only})"
    )
    assert ontology.entails("Yak SubClassOf Grazer")
    assert not ontology.entails("Animal SubClassOf Grazer")


def test_helper_names_depend_on_the_expression_alone():
    nested = "SubClassOf(:A ObjectSomeValuesFrom(:r ObjectIntersectionOf({})))"
    first, second = inline(nested.format(":B :C")), inline("SubClassOf(:Z :A)" + nested.format(":C :B"))
    helpers = [[c for c in o.forms.concepts if c.startswith(HELPER)] for o in (first, second)]
    assert helpers[0] == helpers[1]
    assert len(helpers[0]) == 1


def test_wide_axioms_stay_small_and_shallow():
    names = " ".join(f":C{i}" for i in range(3000))
    ontology = inline(f"DisjointClasses({names})")
    assert sum(ontology.forms.counts().values()) < 80_000
    assert ontology.check("C0 SubClassOf C2999") == ontology.check("C7 SubClassOf C8") == "incoherent"
    ontology = inline(
        f"SubClassOf(ObjectIntersectionOf({names}) :All) SubClassOf(:A ObjectIntersectionOf({names}))"
    )
    assert ontology.entails("A SubClassOf All")


def test_a_deep_hierarchy_needs_no_recursion():
    ontology = inline(" ".join(f"SubClassOf(:C{i} :C{i + 1})" for i in range(2000)))
    assert ontology.reasoner.follows(axiom("SubClassOf(:C0 :C2000)"))


def test_output_is_the_same_in_every_run_and_opens_elsewhere(oracle, tmp_path):
    import pyhornedowl

    outputs = [tmp_path / f"{seed}.ofn" for seed in (1, 2)]
    for seed, output in enumerate(outputs):
        command = [sys.executable, "-m", "owlembed", "normalize", EVERYTHING, "-o", output]
        subprocess.run(
            command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": str(seed)}
        )
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    expected = set(owlembed.load(EVERYTHING).forms.axioms())
    assert axioms(" ".join(row[0] for row in oracle.ask("axioms", outputs[0]))) == expected
    assert len(pyhornedowl.open_ontology(outputs[0].read_text(), "ofn").get_axioms()) > len(expected)
    assert owlembed.load(outputs[0]).normalization.losses == []


@pytest.mark.parametrize("option", [("normalize", "-o"), ("reason", "--pairs")])
def test_the_source_is_never_the_output(cli, tmp_path, option):
    source = write(tmp_path, "in.ofn", text := ofn("SubClassOf(:A :B)"))
    (tmp_path / "link.ofn").symlink_to(source)
    assert [cli(option[0], source, option[1], name).code for name in ("in.ofn", "link.ofn")] == [2, 2]
    assert source.read_text() == text
