"""Writing each syntax, and trading ontologies with py-horned-owl and owlready2."""

import gzip
from pathlib import Path

import owlready2
import pyhornedowl
import pytest
from pyhornedowl.model import SubClassOf

import owlembed
from owlembed.owl import libraries, saving
from owlembed.support.errors import OwlembedError, UsageError
from tests.helpers import T, axioms, ofn, write
from tests.test_annotations import MORE, NOTED, RULE, as_owlapi_reads
from tests.test_reading import EVERYTHING


def resaved(source, path, **options):
    owlembed.forget(owlembed.load(source), []).write(path, **options)
    return Path(path).resolve()


@pytest.mark.parametrize(
    ("name", "syntax"),
    [("out.owl", "RDF/XML"), ("out.owx", "OWL/XML"), ("out.ttl", "Turtle"), ("out.txt", "functional")],
)
def test_owlapi_reads_in_each_syntax_what_the_source_said(oracle, tmp_path, name, syntax):
    chain = 'SubObjectPropertyOf(Annotation(:by "x") ObjectPropertyChain(:r :r) :r)'
    for source in (EVERYTHING, write(tmp_path, "in.ofn", ofn(NOTED + MORE + RULE + chain))):
        first = resaved(source, name).read_bytes()
        assert owlembed.load(name).documents[0].syntax == syntax
        theirs, ours = (as_owlapi_reads(oracle, path, tmp_path) for path in (source, resaved(source, name)))
        assert ours == theirs
        assert Path(name).read_bytes() == first


@pytest.mark.parametrize("command", [["normalize"], ["enhance"], ["forget", "--term", "B"]])
def test_the_commands_take_a_format(cli, tmp_path, command):
    source = write(tmp_path, "in.ofn", ofn("SubClassOf(:A :B) SubClassOf(:B ObjectSomeValuesFrom(:r :C))"))

    def written(*options):
        return owlembed.load(cli(command[0], source, *command[1:], *options, "--json").json["output"])

    results = [written(), written("--format", "owlxml"), written("-o", "x.owl", "--format", "ofn")]
    results.append(written("-o", "x.owl.gz"))
    assert [(result.path.suffix, result.documents[0].syntax) for result in results] == [
        (".ofn", "functional"),
        (".owx", "OWL/XML"),
        (".owl", "functional"),
        (".gz", "RDF/XML"),
    ]
    assert len({result.fingerprint for result in results}) == 1
    assert gzip.decompress(Path("x.owl.gz").read_bytes()).startswith(b"<?xml")
    for bad in (["--format", "krss"], ["-o", "x.obo"]):
        assert cli(command[0], source, *command[1:], *bad).code == 2


def test_rdf_states_an_equivalence_of_three_in_pairs(tmp_path):
    source = write(tmp_path, "in.ofn", ofn("EquivalentClasses(:A :B :C) DisjointClasses(:D :E :F)"))
    assert owlembed.load(resaved(source, "out.owl")).axioms == axioms(
        "EquivalentClasses(:A :B) EquivalentClasses(:B :C) DisjointClasses(:D :E :F)"
    )


@pytest.mark.parametrize("name", ["out.owl", "out.owx", "out.ttl"])
def test_text_stays_text(tmp_path, name):
    text = ' <b>&amp;</b> ]]> \\"q\\" \\\\ \t ü\n '
    source = write(tmp_path, "in.ofn", ofn(f'DataPropertyAssertion(:says :a "{text}")'))
    assert owlembed.load(resaved(source, name)).axioms == owlembed.load(source).axioms


def test_nothing_is_written_if_an_axiom_would_change(tmp_path, monkeypatch):
    source = write(tmp_path, "in.ofn", ofn("SubClassOf(:A :B)"))
    serialized = saving._serialized
    monkeypatch.setattr(saving, "_serialized", lambda *given: serialized(*given).replace(b"#B", b"#C"))
    with pytest.raises(OwlembedError, match="OWL/XML would alter logical axioms"):
        resaved(source, "out.owx")
    assert not Path("out.owx").exists()


def test_what_xml_cannot_hold_is_said(cli, tmp_path):
    bell = write(tmp_path, "in.ofn", ofn('SubClassOf(:A :B) AnnotationAssertion(rdfs:comment :A "\a")'))
    result = cli("enhance", bell, "-o", "out.owl")
    assert (result.code, Path("out.owl").exists()) == (1, False)
    assert "RDF/XML cannot hold this ontology" in result.err
    nested = write(tmp_path, "in.ofn", ofn('Annotation(Annotation(:by "me") :by "you") SubClassOf(:A :B)'))
    assert "does not keep some annotations" in cli("enhance", nested, "-o", "out.owx").err


@pytest.mark.parametrize("hand_over", [libraries.to_horned, libraries.to_owlready2])
def test_an_ontology_comes_back_whole_from_each_library(hand_over):
    ontology = owlembed.load(EVERYTHING)
    back = owlembed.load(hand_over(ontology.documents, ontology.axioms))
    assert back.axioms == ontology.axioms
    assert back.fingerprint == ontology.fingerprint


def test_an_ontology_built_in_py_horned_owl():
    built = pyhornedowl.PyIndexedOntology()
    built.add_axiom(SubClassOf(built.class_(T + "A"), built.class_(T + "B")))
    assert owlembed.load(built).axioms == axioms("SubClassOf(:A :B)")


def test_an_ontology_built_in_owlready2_comes_with_its_imports():
    world = owlready2.World()
    upper, boats = world.get_ontology("http://example.org/upper#"), world.get_ontology(T)
    with upper:
        vehicle = type("Vehicle", (type("Object", (owlready2.Thing,), {}),), {})
    with boats:
        type("Yawl", (vehicle,), {}).label = ["two-master"]
    boats.imported_ontologies.append(upper)
    ontology = owlembed.load(boats)
    assert ontology.entails("two-master SubClassOf Object")
    assert ontology.own_classes == {T + "Yawl"}
    assert len(owlembed.load(boats, ignore_imports=True).documents) == 1


def test_owlready2_fetches_and_runs_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("urllib.request.urlopen", lambda *_: pytest.fail("owlready2 opened a URL"))
    iri = "http://known.invalid/boats"
    monkeypatch.setitem(owlready2.PREDEFINED_ONTOLOGIES, iri, iri + ".owl")
    module = "http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#python_module"
    body = f'Import(<http://absent.invalid/a>) Annotation(<{module}> "no_such_module") SubClassOf(:A :B)'
    ontology = owlembed.load(write(tmp_path, "in.ofn", ofn(body, f"<{iri}>")), ignore_imports=True)
    handed = libraries.to_owlready2(ontology.documents, ontology.axioms)
    assert (handed.base_iri.rstrip("#/"), list(handed.imported_ontologies)) == (iri, [])
    assert handed.world[T + "B"] in handed.world[T + "A"].is_a


def test_any_other_object_is_refused():
    with pytest.raises(UsageError, match="not dict"):
        owlembed.load({})
