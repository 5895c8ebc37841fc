import pytest

import owlembed
from owlembed.logic.terms import RDFS, literal
from owlembed.owl.document import OIO
from tests.helpers import T, axiom, ofn, write
from tests.test_reading import SYNTAXES

NOTED = """
Declaration(Class(:A)) Declaration(Class(:B)) Declaration(Class(:C)) Declaration(ObjectProperty(:r))
Declaration(NamedIndividual(:a)) Declaration(AnnotationProperty(:by))
SubClassOf(Annotation(:by "x") Annotation(Annotation(:by "deep") :by :y) :A ObjectSomeValuesFrom(:r :B))
SubClassOf(Annotation(rdfs:comment "z"@en) :A ObjectSomeValuesFrom(:r :B))
SubClassOf(:B :C)
DisjointClasses(Annotation(:by "x") :A :B :C)
ClassAssertion(Annotation(:by "x") :A :a)
TransitiveObjectProperty(Annotation(:by "x") :r)
AnnotationAssertion(Annotation(:by "x") rdfs:label :A "a")
"""


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_every_reader_keeps_the_annotations_of_logical_axioms(oracle, tmp_path, syntax):
    oracle.ask("save", write(tmp_path, "in.ofn", ofn(NOTED)), syntax, tmp_path / "out.owl")
    found = owlembed.load(tmp_path / "out.owl").documents[0].axiom_annotations
    by = (T + "by", literal("x"))
    assert {bare: set(pairs) for bare, pairs in found.items()} == {
        axiom("SubClassOf(:A ObjectSomeValuesFrom(:r :B))"): {
            by,
            (T + "by", T + "y"),
            (RDFS + "comment", literal("z", "en")),
        },
        axiom("DisjointClasses(:A :B :C)"): {by},
        axiom("ClassAssertion(:A :a)"): {by},
        axiom("TransitiveObjectProperty(:r)"): {by},
    }


def test_obo_qualifiers_and_embedded_axioms_give_annotations(tmp_path):
    source = write(tmp_path, "in.obo", r"""format-version: 1.2
owl-axioms: Ontology(\nSubClassOf(Annotation(rdfs:comment \"c\") <urn:a> <urn:b>)\n)

[Term]
id: X:1
is_a: X:2 {source="a", source="b"} ! two
is_a: X:3 ! {not="a qualifier"}
relationship: R:1 X:2 {cardinality="2"}
""")  # fmt: skip
    assert owlembed.load(source).documents[0].axiom_annotations == {
        axiom("SubClassOf(<urn:a> <urn:b>)"): [(RDFS + "comment", literal("c"))],
        axiom("SubClassOf(obo:X_1 obo:X_2)"): [(OIO + "source", literal(text)) for text in "ab"],
    }
