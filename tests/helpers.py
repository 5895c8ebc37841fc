from pathlib import Path

import pytest

import owlembed
from owlembed.logic.terms import HELPER, THING, functional, names_in
from owlembed.owl.document import Document
from owlembed.owl.functional import read_functional
from owlembed.owl.writer import ontology_text, signature

ROOT = Path(__file__).parents[1]
ORCHARD = ROOT / "examples" / "orchard.obo"
SHARED = ROOT.parent / "shared"
DATA, CASES = SHARED / "data", SHARED / "cases"
T = "http://example.org/t#"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public ontologies in ../shared are absent")


def ofn(body, iri="<urn:test>"):
    return f"Prefix(:=<{T}>)\nPrefix(obo:=<http://purl.obolibrary.org/obo/>)\nOntology({iri}\n{body}\n)\n"


def document(body):
    found = Document(Path("inline.ofn"))
    read_functional(ofn(body), found)
    return found


def inline(body):
    return owlembed.Ontology([document(body)])


def every_form():
    return inline("""
        SubClassOf(:A :B) SubClassOf(ObjectIntersectionOf(:B :C) :D) SubClassOf(:A ObjectSomeValuesFrom(:r :C))
        SubClassOf(:H :B) SubClassOf(:H ObjectSomeValuesFrom(:r :D)) SubClassOf(:G ObjectSomeValuesFrom(:p :A))
        ObjectPropertyDomain(:r :B) DisjointClasses(:E :F) SubObjectPropertyOf(:p :q) ReflexiveObjectProperty(:w)
        SubObjectPropertyOf(ObjectPropertyChain(:s :t) :u) ObjectPropertyRange(:v :G) ClassAssertion(:A :a)
        ClassAssertion(:E :b) ObjectPropertyAssertion(:r :a :b) SubClassOf(:Z owl:Nothing)
        SubClassOf(ObjectSomeValuesFrom(:s :Y) owl:Nothing)
        EquivalentClasses(:I ObjectIntersectionOf(:B :C ObjectSomeValuesFrom(:r ObjectIntersectionOf(:E ObjectSomeValuesFrom(:p :G)))))""")


def axioms(body):
    return document(body).axioms


def axiom(text):
    (only,) = axioms(text)
    return only


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def save_axioms(path, stated, also_declaring=frozenset()):
    entities = signature(stated | also_declaring)
    path.write_text(ontology_text("urn:" + path.name, entities, sorted(stated, key=functional)))
    return path


def hermit(oracle, path, questions, folder):
    """Those of the questions that HermiT finds entailed."""
    rows = oracle.ask("hermit", path, save_axioms(folder / "questions.ofn", questions))
    return questions if rows == [["inconsistent"]] else axioms(" ".join(row[0] for row in rows))


def assert_sound(ontology, suggestions):
    """Every rule of what may be suggested, checked with a reasoner started afresh for each row."""
    assert [row.rank for row in suggestions] == list(range(1, len(suggestions) + 1))
    assert sorted((row.score for row in suggestions), reverse=True) == [row.score for row in suggestions]
    grown = ontology.with_axioms(set(ontology.axioms))
    for row in suggestions:
        assert ontology.parse_axiom(row.text) == row.axiom
        assert not any(
            n == THING or n.startswith(HELPER) or n in ontology.names.obsolete for n in names_in(row.axiom)
        )
        assert row.evidence
        assert not grown.entails(row.axiom)
        grown = ontology.with_axioms(grown.axioms | {row.axiom})

    def equivalences(reasoner):
        pairs = set(reasoner.pairs())
        return {(a, b) for a, b in pairs if (b, a) in pairs}

    assert grown.reasoner.consistent
    assert grown.reasoner.unsatisfiable() == ontology.reasoner.unsatisfiable()
    assert equivalences(grown.reasoner) == equivalences(ontology.reasoner)
