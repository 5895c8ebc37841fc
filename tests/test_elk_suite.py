"""ELK's own test inputs and expected results, and its classifications of GO and GALEN."""

import gzip
from itertools import permutations, product

import pytest

import owlembed
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import BOTTOM_ROLE, NOTHING, SUBCLASS, THING
from owlembed.owl.files import read_document
from tests.helpers import DATA, hermit, needs_data

pytestmark = needs_data
SUITE = DATA / "elk-tests"
INPUTS = sorted(path.relative_to(SUITE).as_posix() for path in SUITE.rglob("*.owl"))
# Queries with a union of individuals, or with `only`. Here we must only never be wrong.
BEYOND_EL = {"query/class/OneOf.owl", "query/class/UnsupportedQueryIndexing.owl"}


def closure(expected):
    return Reasoner(normalize(expected.axioms).forms)


def taxonomy_questions(ontology, kind):
    classes = sorted(ontology.entities["C"] | {THING, NOTHING})
    if kind == ".propertytaxonomy":
        roles = sorted(ontology.entities["P"] | {BOTTOM_ROLE})
        return [("SubObjectPropertyOf", *pair) for pair in permutations(roles, 2)]
    questions = [(SUBCLASS, *pair) for pair in permutations(classes, 2)]
    individuals = sorted(ontology.entities["I"]) if kind == ".instancetaxonomy" else []
    return questions + [("ClassAssertion", *pair) for pair in product(classes, individuals)]


def query_questions(ontology, expected):
    """The expected file places each complex expression in the taxonomy; its neighbours give the rest."""
    complex_ones = {part for axiom in expected.axioms for part in axiom[1:] if isinstance(part, tuple)}
    classes = sorted(ontology.entities["C"] | {THING, NOTHING})
    pairs = [
        pair for expression in complex_ones for c in classes for pair in ((expression, c), (c, expression))
    ]
    return [(SUBCLASS, *pair) for pair in pairs]


@pytest.mark.parametrize("name", INPUTS)
def test_elk_suite(name, request, tmp_path):
    path = SUITE / name
    ontology = owlembed.load(path)
    results = [other for other in path.parent.glob(path.stem + ".*") if other != path]
    assert results
    for result in results:
        expected = read_document(result)
        if result.suffix in (".entailed", ".notentailed"):
            wanted = dict.fromkeys(expected.axioms, result.suffix == ".entailed")
        elif result.suffix == ".classquery":
            wanted = dict.fromkeys(expected.axioms, True) | placements(ontology, expected)
        else:
            reference = closure(expected)
            wanted = {q: reference.entails(q) for q in taxonomy_questions(ontology, result.suffix)}
        found = {q: ontology.entails(q) for q in wanted}
        if name in BEYOND_EL:
            ours = {question for question in found if found[question]}
            assert ours == hermit(request.getfixturevalue("oracle"), path, ours, tmp_path)
        else:
            assert found == wanted


def placements(ontology, expected):
    """For each query expression and class: under it, or over it, only by way of a listed neighbour."""
    wanted, listed = {}, set()
    for head, *parts in expected.axioms:
        listed |= (
            {tuple(parts)}
            if head == SUBCLASS
            else set(permutations(parts, 2))
            if head != "ClassAssertion"
            else set()
        )
    named = [(sub, sup) for sub, sup in listed if isinstance(sub, str) or isinstance(sup, str)]

    def under(sub, sup):
        return ontology.entails((SUBCLASS, sub, sup))

    for question in query_questions(ontology, expected):
        _, sub, sup = question
        if isinstance(sub, tuple):
            wanted[question] = under(THING, sup) or any(under(b, sup) for a, b in named if a == sub)
        else:
            wanted[question] = under(sub, NOTHING) or any(under(sub, a) for a, b in named if b == sup)
    return wanted


@pytest.mark.parametrize(("name", "count"), [("go", 479_236), ("galen", 453_710)])
def test_pairs_are_exactly_elks(cli, tmp_path, name, count):
    report = cli("reason", DATA / name / f"{name}.owl.gz", "--pairs", "pairs.tsv", "--json").json
    assert (report["pairs"], report["unsatisfiable"]) == (count, [])
    with gzip.open(DATA / "expected" / f"{name}-elk-subsumptions.tsv.gz") as expected:
        assert (tmp_path / "pairs.tsv").read_bytes() == expected.read()


@pytest.mark.parametrize(
    ("source", "hierarchy"),
    [
        ("small/pizza/hermit-pizza.xml", "small/pizza/hermit-pizza.xml.txt"),
        ("galen/galen-ians-full-undoctored.xml.gz", "galen/galen-ians-full-undoctored.xml.txt.gz"),
    ],
)
def test_beyond_el_we_find_most_of_hermits_hierarchy_and_nothing_else(source, hierarchy):
    ours = set(owlembed.load(DATA / source).reasoner.pairs())
    theirs = set(owlembed.load(DATA / hierarchy).reasoner.pairs())
    assert ours <= theirs
    assert len(ours) > 0.8 * len(theirs)


def test_whelks_entailments_for_a_go_extract():
    folder = DATA / "small" / "whelk-go-extract"
    asserted, entailed = (owlembed.load(folder / f"go-extract-{n}.owx.gz") for n in ("asserted", "entailed"))
    assert all(map(asserted.entails, entailed.axioms))
    assert set(asserted.reasoner.pairs()) == set(entailed.reasoner.pairs())
