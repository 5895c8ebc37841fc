import codecs
import gzip
import os
import subprocess
import sys

import pytest

import owlembed
from owlembed.experiments.complex_set import complex_axioms
from owlembed.logic.expressions import size
from owlembed.logic.terms import HELPER, functional
from owlembed.support.errors import QueryError
from owlembed.support.process import paused_gc
from tests.helpers import DATA, ORCHARD, ROOT, T, axioms, inline, needs_data, ofn, write


def owl(text):
    return axioms(text.replace("Some(", "ObjectSomeValuesFrom(").replace("And(", "ObjectIntersectionOf("))


def forgetting(text, terms, **options):
    ontology = inline(" ".join(map(functional, owl(text))))
    return owlembed.forget(ontology, terms.split(), **options)


@pytest.mark.parametrize(
    ("source", "terms", "expected"),
    [
        ("SubClassOf(:A :X) SubClassOf(:X :B) SubClassOf(:X :C) SubClassOf(:B :C)", "X", "SubClassOf(:A :B)"),
        ("SubClassOf(:A Some(:r :X)) SubClassOf(:X And(:B :C)) SubClassOf(:B :C)", "X", "SubClassOf(:A Some(:r :B))"),
        ("SubClassOf(:A Some(:r :X)) SubClassOf(Some(:r :X) :B)", "X", "SubClassOf(:A :B) SubClassOf(:A Some(:r owl:Thing))"),
        ("EquivalentClasses(:X And(:B :C)) EquivalentClasses(:A Some(:r :X))", "X", "EquivalentClasses(:A Some(:r And(:B :C)))"),
        ("SubClassOf(:A Some(:r :B)) SubObjectPropertyOf(:r :s) SubObjectPropertyOf(:p :r)", "r", "SubClassOf(:A Some(:s :B)) SubObjectPropertyOf(:p :s)"),
        ("DisjointClasses(:B :C :X) SubClassOf(:A :X)", "X", "DisjointClasses(:B :C) DisjointClasses(:A :B) DisjointClasses(:A :C)"),
        ("ClassAssertion(:X :a) SubClassOf(:X ObjectHasValue(:r :b))", "X", "ObjectPropertyAssertion(:r :a :b)"),
        ("ObjectPropertyAssertion(:r :a :b) ObjectPropertyRange(:r :B) ObjectPropertyDomain(:r :A)", "r", "ClassAssertion(:A :a) ClassAssertion(:B :b)"),
        ("ObjectPropertyRange(:r :X) ObjectPropertyDomain(:r :X) SubClassOf(:X :B)", "X", "ObjectPropertyRange(:r :B) ObjectPropertyDomain(:r :B)"),
        ("SubClassOf(:A :X) SubClassOf(:X ObjectAllValuesFrom(:r :B))", "X", "SubClassOf(:A ObjectAllValuesFrom(:r :B))"),
        ("SubClassOf(:X ObjectAllValuesFrom(:r :X)) DisjointClasses(:X :B)", "X", ""),
        ("SubClassOf(:A :X) SubClassOf(:X :A) SubClassOf(:X Some(:r :X))", "X", "SubClassOf(:A Some(:r :A))"),
        ("SubClassOf(:A :X) SubClassOf(Some(:r :X) :X) SubClassOf(:X :C) TransitiveObjectProperty(:r)", "X", "SubClassOf(:A :C) SubClassOf(Some(:r :A) :C)"),
        ("SubObjectPropertyOf(ObjectPropertyChain(:r :s) :t) SubObjectPropertyOf(:p :r)", "r", "SubObjectPropertyOf(ObjectPropertyChain(:p :s) :t)"),
        ("SubClassOf(:A :B)", "", ""),
    ],
)  # fmt: skip
def test_worked_cases(source, terms, expected):
    result = forgetting(source, terms)
    assert (set(result.added), result.helpers, result.exact) == (owl(expected), [], True)


@pytest.mark.parametrize(
    ("source", "deep", "shallow"),
    [
        ("SubClassOf(:A :X) SubClassOf(:X Some(:r :X))", "A SubClassOf r some (r some (r some (r some Thing)))", "A SubClassOf r some Thing"),
        ("SubClassOf(:A :X) SubClassOf(Some(:r :X) :X) SubClassOf(:X :C)", "r some (r some (r some A)) SubClassOf C", "A SubClassOf C"),
    ],
)  # fmt: skip
def test_without_a_finite_result_a_helper_is_kept_or_the_loss_is_named(source, deep, shallow):
    exact, cut = forgetting(source, "X"), forgetting(source, "X", helpers=False)
    assert [(helper.meaning, helper.reason) for helper in exact.helpers] == [(T + "X", "cycle")]
    assert (exact.exact, exact.ontology.entails(deep)) == (True, True)
    assert (cut.exact, cut.helpers, cut.cut) == (False, [], exact.helpers)
    assert (cut.ontology.entails(deep), cut.ontology.entails(shallow)) == (False, True)
    assert HELPER not in repr(cut.added)


def test_a_property_that_a_chain_needs_is_kept_as_a_helper():
    source = "TransitiveObjectProperty(:r) SubObjectPropertyOf(:p :r) SubClassOf(Some(:r :A) :B)"
    result = forgetting(source, "r")
    assert [helper[1:] for helper in result.helpers] == [("property", T + "r", "chain")]
    assert result.ontology.entails("p some (p some (p some A)) SubClassOf B")


@pytest.mark.parametrize(
    "step",
    [
        "SubClassOf(Some(:r :X{0}) :X{1}) SubClassOf(Some(:s :X{0}) :X{1})",
        "SubClassOf(:X{0} And(Some(:r :X{1}) Some(:s :X{1})))",
        "EquivalentClasses(:X{1} And(Some(:r :X{0}) Some(:s :X{0})))",
    ],
)
def test_an_exponential_result_stops_at_the_budget(step):
    source = "SubClassOf(:A :X0) SubClassOf(:X40 :B)" + " ".join(step.format(i, i + 1) for i in range(40))
    result = forgetting(source, " ".join(f"X{i}" for i in range(41)), budget=50)
    assert {helper.reason for helper in result.helpers} == {"budget"}
    assert result.exact
    assert len(result.added) < 1000


def test_a_long_path_of_forgotten_classes_is_no_deep_recursion(tmp_path):
    path = " ".join(f"SubClassOf(:X{i} Some(:r :X{i + 1})) SubClassOf(:Y{i} :Y{i + 1})" for i in range(1500))
    stated = owl("SubClassOf(:A And(:X0 :Y0)) SubClassOf(:Y1500 :B)" + path)
    ontology = owlembed.load(write(tmp_path, "in.ofn", ofn(" ".join(map(functional, stated)))))
    owlembed.forget(ontology, keep=["A", "B", "r"]).write("out.ofn")
    assert owlembed.load("out.ofn").entails("A SubClassOf B and r some (r some Thing)")


def test_axioms_outside_el_are_weakened_or_dropped_by_name(cli, tmp_path):
    body = """SubClassOf(:A ObjectAllValuesFrom(:s :X)) SubClassOf(:X :B) SubClassOf(:A ObjectSomeValuesFrom(:r :B))
              InverseObjectProperties(:r :s)"""
    report = cli("forget", write(tmp_path, "in.ofn", ofn(body)), "--term", "X", "--term", "r", "--json").json
    assert [row["text"] for row in report["added"]] == ["A SubClassOf s only B"]
    assert [(row["fate"], row["reason"]) for row in report["losses"]] == [
        ("dropped", "InverseObjectProperties"),
        ("weakened", "ObjectAllValuesFrom"),
    ]
    assert (report["exact"], report["untouched"], report["removed"]) == (False, 0, 4)
    assert "A SubClassOf s only X" in cli("forget", "in.ofn", "--term", "X").out


def test_no_forgotten_name_remains_in_annotations(cli, tmp_path):
    source = write(tmp_path, "in.ofn", ofn("""Annotation(rdfs:seeAlso obo:X_1) Annotation(rdfs:comment "stays")
        SubClassOf(Annotation(rdfs:seeAlso obo:X_1) Annotation(rdfs:comment "why") :A :B) SubClassOf(:A obo:X_1)
        AnnotationAssertion(rdfs:label obo:X_1 "secret") AnnotationAssertion(rdfs:seeAlso :A obo:X_1)
        AnnotationAssertion(rdfs:comment :A "Merged with X:1.") AnnotationAssertion(rdfs:comment :B "See X:12.")
        AnnotationAssertion(Annotation(rdfs:comment "at http://purl.obolibrary.org/obo/X_1") rdfs:label :A "a")
        AnnotationPropertyRange(rdfs:seeAlso obo:X_1)"""))  # fmt: skip
    assert len(cli("forget", source, "--term", "secret", "--json").json["annotations_removed"]) == 5
    text = (tmp_path / "in.forgotten.ofn").read_text()
    assert [word for word in ("X_1", "X:1.", "secret") if word in text] == []
    assert all(word in text for word in ('"stays"', '"why"', '"See X:12."', '"a"'))


def test_terms_are_labels_curies_or_iris_in_a_file_as_people_save_it(cli, orchard, tmp_path):
    plum, jam, tea = (orchard.names.resolve(name, "C") for name in ("plum", "jam", "tea"))
    lines = [
        "# to go",
        " 'citrus fruit' ",
        "",
        f"{orchard.names.curie(plum)} # plum",
        f"<{jam}>",
        tea,
        "part of",
    ]
    write(tmp_path, "terms.txt", codecs.BOM_UTF8 + "\r\n".join(lines).encode())
    forgotten = cli("forget", ORCHARD, "--term-file", "terms.txt", "--json").json["forgotten"]
    assert sorted(map(orchard.names.label, forgotten)) == ["citrus fruit", "jam", "part of", "plum", "tea"]
    assert cli("forget", ORCHARD, "--keep-file", "terms.txt", "-o", "kept.ofn").code == 0
    kept = owlembed.load("kept.ofn").entities
    assert {iri for iri in kept["C"] | kept["P"] if "#Thing" not in iri and "#Nothing" not in iri} == set(
        forgotten
    )


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 2, "say what to forget"),
        (["--term", "jam", "--random", "2"], 2, "say what to forget"),
        (["--random", "9999"], 2, "cannot draw 9,999 classes"),
        (["--term", "owl:Thing"], 2, "cannot be forgotten"),
        (["--term", "plum jamm"], 1, "did you mean 'plum jam'"),
        (["--term", "made fromm"], 1, "did you mean 'made from'"),
        (["--term-file", "absent.txt"], 1, "No such file"),
        (["--keep-file", os.devnull], 1, "names no terms"),
        (["--term", "jam", "-o", ORCHARD], 2, "choose another output"),
    ],
)
def test_mistakes_are_one_line_and_write_nothing(cli, tmp_path, arguments, code, message):
    result = cli("forget", ORCHARD, *arguments)
    assert (result.code, message in result.err, result.err.count("\n")) == (code, True, 1)
    assert not list(tmp_path.iterdir())


def test_a_label_shared_by_a_class_and_a_property_is_ambiguous():
    ontology = inline('SubClassOf(:A ObjectSomeValuesFrom(:r :B)) AnnotationAssertion(rdfs:label :r "B")')
    with pytest.raises(QueryError, match="ambiguous"):
        owlembed.forget(ontology, "B")


def test_imports_are_merged_unless_they_are_ignored(cli, tmp_path):
    write(tmp_path, "upper.ofn", ofn("SubClassOf(:X :B) SubClassOf(:B :C)", "<urn:upper>"))
    source = write(tmp_path, "in.ofn", ofn("Import(<urn:upper>) SubClassOf(:A :X)"))
    assert "imports nothing" in cli("forget", source, "--term", "X", "-o", "away/out.ofn").err
    assert owlembed.load("away/out.ofn").axioms == axioms("SubClassOf(:A :B) SubClassOf(:B :C)")
    cli("forget", source, "--term", "X", "--ignore-imports", "-o", "alone.ofn")
    assert owlembed.load("alone.ofn", ignore_imports=True).documents[0].imports == ["urn:upper"]


@pytest.mark.parametrize(
    "arguments", [["forget", "--random", "40", "--budget", "5"], ["enhance", "--entailed", "50"]]
)
def test_every_run_gives_the_same_bytes_without_torch(arguments):
    outputs = set()
    for seed in "12":
        command = [
            sys.executable,
            "-X",
            "importtime",
            "-m",
            "owlembed",
            *arguments,
            ORCHARD,
            "-o",
            "/dev/stdout",
        ]
        environment = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT)}
        run = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
        assert "torch" not in run.stderr
        outputs.add(run.stdout)
    assert len(outputs) == 1


def test_the_complex_test_set_is_entailed_unstated_and_seeded(orchard):

    found = complex_axioms(orchard, 60)
    assert len(set(found)) == 60
    assert all(
        orchard.entails(axiom) and axiom not in orchard.axioms and 4 <= size(axiom) <= 10 for axiom in found
    )
    assert {(type(sub), type(sup)) for _, sub, sup in found} == {(str, tuple), (tuple, str)}
    assert complex_axioms(orchard, 60) == found != complex_axioms(orchard, 60, seed=1)
    assert complex_axioms(inline("SubClassOf(:A :B)")) == []


@needs_data
@pytest.mark.parametrize("name", ["go", "galen"])
def test_forgetting_1000_classes_keeps_exactly_elks_subsumptions(name):
    with paused_gc():
        result = owlembed.forget(owlembed.load(DATA / name / f"{name}.owl.gz"), random=1000)
        gone = set(result.forgotten)
        with gzip.open(DATA / "expected" / f"{name}-elk-subsumptions.tsv.gz", "rt") as lines:
            expected = {pair for line in lines if gone.isdisjoint(pair := tuple(line.split()))}
        assert (len(gone), result.exact) == (1000, True)
        assert not expected ^ set(result.ontology.reasoner.pairs())


def test_one_operand_among_thousands():
    operands = [f":C{number}" for number in range(3000)]
    ontology = inline(f"SubClassOf(:A ObjectIntersectionOf({' '.join(operands)})) SubClassOf(:C2 :C3)")
    result = owlembed.forget(ontology, "C1")
    assert set(result.added) == axioms(
        " ".join(f"SubClassOf(:A {c})" for c in operands if c not in (":C1", ":C3"))
    )
