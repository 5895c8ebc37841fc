import pytest

import owlembed
from owlembed.logic.terms import RDFS, literal
from owlembed.owl.document import LABEL, OBO, OIO
from owlembed.owl.files import read_document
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


def as_owlapi_reads(oracle, path, folder):
    """Every axiom and annotation but the plain declarations, which OWLAPI makes up."""
    oracle.ask("save", path, "functional", folder / "seen.ofn")
    found = read_document(folder / "seen.ofn", whole=True)
    noted = {(s, frozenset(notes)) for s, notes in found.statements if notes or s[0] != "Declaration"}
    return {pair for pair in noted if "_:" not in repr(pair)}, repr(noted).count("'_:"), found.iri


def rewritten(path, folder):
    owlembed.forget(owlembed.load(path), []).write(folder / "again.ofn")
    return folder / "again.ofn"


MORE = """
Declaration(Annotation(:by "x") DataProperty(:d)) SubAnnotationPropertyOf(:by rdfs:comment)
AnnotationPropertyRange(:by xsd:string) AnnotationAssertion(:by :A _:someone) AnnotationAssertion(:by _:someone "n")
AnnotationAssertion(:by :B "two\nlines, \\"quoted\\"") AnnotationAssertion(:by :B "2"^^xsd:integer)
"""
RULE = """DLSafeRule(Annotation(:by "x") Body(ClassAtom(:A Variable(:v)) DataPropertyAtom(:d Variable(:v) Variable(:w))
    BuiltInAtom(<http://www.w3.org/2003/11/swrlb#equal> Variable(:w) "1")) Head(ObjectPropertyAtom(:r Variable(:v) :a)))"""


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_rewritten_file_holds_what_owlapi_read_in_the_source(oracle, tmp_path, syntax):
    body = 'Annotation(Annotation(:by "deep") :by "top")' + NOTED + MORE + RULE * (syntax != "manchester")
    source = tmp_path / "saved.owl"
    oracle.ask("save", write(tmp_path, "in.ofn", ofn(body)), syntax, source)
    expected = as_owlapi_reads(oracle, source, tmp_path)
    assert len(expected[0]) > 10
    first = rewritten(source, tmp_path).read_bytes()
    assert as_owlapi_reads(oracle, rewritten(source, tmp_path), tmp_path) == expected
    assert (tmp_path / "again.ofn").read_bytes() == first


def test_a_rewritten_obo_file_holds_what_owlapi_read_in_the_source(oracle, tmp_path):
    source = write(tmp_path, "in.obo", r"""format-version: 1.2
data-version: releases/2020-01-01
subsetdef: slim "A slim"
synonymtypedef: ABBR "abbreviation" EXACT
default-namespace: boats
remark: A remark.
ontology: x
property_value: http://purl.org/dc/terms/license http://example.org/licence

[Term]
id: X:1
name: keel
alt_id: X:9
def: "The \"spine\" of a boat." [ISBN:1, http://example.org/a\,b] {source="me"}
comment: Below. {xref="PMID:1"}
subset: slim
synonym: "K" EXACT ABBR [X:me]
synonym: "fin" RELATED []
xref: Y:1 "their keel" {source="them"}
is_a: X:2 {source="a"} ! part
intersection_of: X:2 {source="b"}
intersection_of: part_of X:3
property_value: R:1 "2" xsd:integer
created_by: someone
creation_date: 2020-01-01T00:00:00Z

[Term]
id: X:2
namespace: parts
is_obsolete: true

[Typedef]
id: part_of
xref: BFO:0000050
is_transitive: true
""")  # fmt: skip
    theirs, ours = (
        as_owlapi_reads(oracle, path, tmp_path)[0] for path in (source, rewritten(source, tmp_path))
    )
    assert ours - theirs == set()
    # OWLAPI also labels the annotation properties of the format.
    assert all(s[1] == LABEL and s[2].startswith((OIO, OBO + "IAO_")) for s, _ in theirs - ours)
    assert owlembed.load("again.ofn").fingerprint == owlembed.load(source).fingerprint


def test_what_cannot_be_written_is_said_and_text_stays_in_its_brackets(cli, tmp_path):
    manchester = f"Prefix: : <{T}> Ontology: Class: A SubClassOf: B Rule: A(?x) -> B(?x)"
    assert (
        "rules in Manchester syntax are not written"
        in cli("enhance", write(tmp_path, "in.omn", manchester)).err
    )
    obo = "[Term]\nid: X:1\nis_a: X:2\nodd: line\nproperty_value: R:1 http://example.org/a>b\n"
    assert "give no OWL axiom are not written (1)" in cli("enhance", write(tmp_path, "in.obo", obo)).err
    assert list(owlembed.load("in.enhanced.ofn").names.annotations(OBO + "R_1")) == [
        (OBO + "X_1", "http://example.org/a%3Eb")
    ]
