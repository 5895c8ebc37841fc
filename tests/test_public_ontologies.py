"""Real ontologies and the small field cases, read from ../shared."""

import gzip

import pytest

import owlembed
from tests.helpers import CASES, DATA, assert_sound, axiom, axioms, needs_data

pytestmark = needs_data
PATTERNS = ["small/*/*", "cl/*.gz", "cl/project-2015/**/*.owl", "uberon/*", "go/*", "galen/*"]
FILES = sorted(
    path.relative_to(DATA).as_posix()
    for pattern in PATTERNS
    for path in DATA.glob(pattern)
    if path.is_file() and not path.name.endswith(("catalog-v001.xml", ".xml.txt", ".xml.txt.gz"))
)
# The primer's files have slips that OWLAPI reads differently, or not at all: docs/reading.md.
PRIMER_COUNTS = {"primer.rdfxml.xml": 64, "primer.turtle.rdf": 63, "primer.manchestersyntax.txt": 66}


@pytest.mark.parametrize("name", FILES)
def test_logical_axioms_are_owlapis(oracle, tmp_path, name):
    path = DATA / name
    ours = owlembed.load(path, ignore_imports=True).axioms
    if path.name in PRIMER_COUNTS:
        assert len(ours) == PRIMER_COUNTS[path.name]
        return
    copy = tmp_path / path.name.removesuffix(".gz")
    copy.write_bytes(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    theirs = {row[0] for row in oracle.ask("axioms", copy)}
    assert len(ours) == len(theirs)
    # OWLAPI prints facets in a syntax of its own.
    assert axioms(" ".join(line for line in theirs if "facetRestriction" not in line)) <= ours


@pytest.mark.parametrize(
    "names", [("go/go.owl.gz", "go/go-2013-07-13.obo.gz"), ("galen/galen.owl.gz", "galen/galen-el.nt.gz")]
)
def test_two_syntaxes_give_one_fingerprint(names):
    first, second = (owlembed.load(DATA / name).fingerprint for name in names)
    assert first == second


def checks(case):
    (_, name), *rows = (line.split("\t") for line in (CASES / case / "checks.tsv").read_text().splitlines())
    return CASES / case / name, [(expected, axiom(text)) for expected, text in rows]


@pytest.mark.parametrize(
    "case", sorted(p.parent.name for p in CASES.glob("*/checks.tsv") if p.parent.name != "missing-import")
)
def test_field_case(case):
    path, rows = checks(case)
    ontology = owlembed.load(path)
    verdicts = {"yes": {"entailed"}, "no": {"new", "equivalence"}, "reject": {"incoherent"}}
    assert all(ontology.check(question) in verdicts[expected] for expected, question in rows)
    assert_sound(ontology, owlembed.suggest(ontology, owlembed.train(ontology, dim=8), top=50))


def test_field_cases_that_must_fail(cli, tmp_path):
    missing = CASES / "missing-import" / "input.ofn"
    assert '<uri name="urn:example:not-here"' in cli("train", missing).err
    assert "no usable axioms" in cli("train", missing, "--ignore-imports").err
    assert "input.owl, line 7" in cli("normalize", CASES / "truncated" / "input.owl").err
    assert "OldA is obsolete; use Lamp" in cli("suggest", CASES / "obsolete" / "input.ofn", "-q", "OldA").err
    assert "use one of T2, T3" in cli("suggest", CASES / "labels" / "input.ofn", "-q", "crane").err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("case", "tally"),
    [
        ("non-el", [5, 0, 5, 0]),
        ("annotated-duplicates", [3, 3, 0, 0]),
        ("catalog-import", [3, 3, 0, 0]),
        ("all-disjoint", [2, 2, 0, 0]),
    ],
)
def test_field_case_counts(case, tally):
    assert list(owlembed.load(checks(case)[0]).normalization.tally().values()) == tally


@pytest.mark.parametrize(
    "name", ["cl/project-2015/cl-edit.owl", "small/wine/wine.owl", "small/pizza/pizza-protege.owl"]
)
def test_real_projects_give_a_sound_folder_that_owlapi_opens(oracle, tmp_path, name):
    ontology = owlembed.load(DATA / name)
    found = owlembed.suggest(ontology, owlembed.train(ontology, dim=16, passes=3), top=8)
    assert len(found) == 8
    assert {row.axiom[1] for row in found} <= ontology.own_classes
    assert_sound(ontology, found)
    closure = oracle.ask("closure", owlembed.write_review(found, ontology, tmp_path / "review", weak=True))
    assert len({row[0] for row in closure}) == len(ontology.axioms) + 8


def test_the_uberon_split_with_a_small_model():
    train, valid = (
        owlembed.load(DATA / "splits" / "uberon" / f"{part}.ofn.gz") for part in ("train", "valid")
    )
    model = owlembed.train(train, dim=32, passes=4)
    boxes, both = (
        owlembed.evaluate(train, model, valid.axioms, ranker=r)["tasks"]["all"]["filtered"]["mrr"]
        for r in (False, True)
    )
    assert boxes > 0.15
    assert both > 0.45
