import pytest
from hypothesis import given
from hypothesis import strategies as st

import owlembed
from owlembed.logic.terms import SOME, SUBCLASS, functional, literal
from owlembed.owl.query import parse
from owlembed.support.errors import QueryError
from tests.helpers import ROOT, T, inline

NAMED = inline(r"""
    SubClassOf(:T1 ObjectSomeValuesFrom(:r1 obo:X_7)) SubClassOf(:T2 :T3) SubClassOf(:T4 :T5)
    AnnotationAssertion(rdfs:label :T1 "miller's wheel (oak)")
    AnnotationAssertion(rdfs:label :T2 "race") AnnotationAssertion(rdfs:label :T3 "race")
    AnnotationAssertion(rdfs:label :T4 "Mühle"@de) AnnotationAssertion(rdfs:label :T4 "nut and bolt"@en)
    AnnotationAssertion(rdfs:label obo:X_7 "water mill") AnnotationAssertion(rdfs:label :r1 "part of")
    AnnotationAssertion(<http://www.geneontology.org/formats/oboInOwl#hasExactSynonym> obo:X_7 "grist works")
""")


@pytest.mark.parametrize(
    "text",
    [
        "'part of' some 'water mill'",
        "part_of some X:7",
        "r1 SOME X_7",
        f"<{T}r1> some <http://purl.obolibrary.org/obo/X_7>",
        '"part of" some "Water Mill"',
        "‘part of’ some “water mill”",
        "(part of some water mill)",
    ],
)
def test_ways_to_type_one_expression(text):
    assert parse(text, NAMED.names) == (SOME, T + "r1", "http://purl.obolibrary.org/obo/X_7")


def test_apostrophes_keywords_and_languages():
    assert parse(r"'miller\'s wheel (oak)' SubClassOf: 'nut and bolt'", NAMED.names) == (
        SUBCLASS,
        T + "T1",
        T + "T4",
    )
    assert NAMED.render(parse("Mühle", NAMED.names)) == "'nut and bolt'"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("race", "ambiguous; use one of T2, T3"),
        ("'water mil'", "did you mean 'water mill'"),
        ("'grist works'", "did you mean 'water mill'"),
        ("T1 SubClassOf r1", "name of a property"),
        ("'water mill", "never closed"),
        ("T1 and", "found the end"),
        ("(T1", "expected '\\)'"),
        ("", "expected a name"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(QueryError, match=message):
        parse(text, NAMED.names)


labels = st.text(max_size=6) | st.sampled_from(
    ["and", "some", "?", "A", "B", "r", "Type", "o", "a'b\\", "x:y", "1", "‘a’", "domain"]
)


@given(st.lists(labels, min_size=4, max_size=4))
def test_whatever_is_printed_parses_back(texts):
    named = zip((":A", ":B", ":r", ":i"), texts, strict=True)
    ontology = inline(
        "SubClassOf(ObjectIntersectionOf(:A ObjectHasValue(:r :i)) ObjectSomeValuesFrom(:r ObjectUnionOf(:A :B)))"
        "ClassAssertion(:B :i) ObjectPropertyAssertion(:r :i :i) TransitiveObjectProperty(:r) DisjointClasses(:A :B)"
        + " ".join(
            f"AnnotationAssertion(rdfs:label {name} {functional(literal(text))})" for name, text in named
        )
    )
    assert {ontology.parse_axiom(ontology.render(axiom)) for axiom in ontology.axioms} == ontology.axioms


def test_the_ways_of_marking_a_term_obsolete():
    ontology = inline("""
        AnnotationAssertion(owl:deprecated :A "true"^^xsd:boolean) AnnotationAssertion(owl:deprecated :B "TRUE"@en)
        AnnotationAssertion(owl:deprecated :Live "false"^^xsd:boolean) AnnotationAssertion(obo:IAO_0100001 :C :Live)
        AnnotationAssertion(rdfs:label :D "obsolete_lamp") AnnotationAssertion(rdfs:label :Live "obsoleteness")
        SubClassOf(:E :F) SubClassOf(:F :ObsoleteClass)""")
    assert ontology.names.obsolete == {T + name for name in (*"ABCDEF", "ObsoleteClass")}


def test_every_kind_of_axiom_parses_back():
    ontology = owlembed.load(ROOT / "tests" / "everything.ofn")
    assert {ontology.parse_axiom(ontology.render(axiom)) for axiom in ontology.axioms} == ontology.axioms
