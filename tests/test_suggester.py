"""What a `Suggester` keeps, its scope, and the ontologies that it refuses."""

import pytest

import owlembed
from owlembed.changes import Basis, Change, Decided
from owlembed.gaps.suggester import Suggester
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import TOP_ROLE, names_in
from owlembed.ranking.feedback import Feedback
from owlembed.ranking.scoring import Scorer
from owlembed.suggestions.learning import InformedScorers
from owlembed.suggestions.request import Request
from owlembed.support.errors import QueryError, UsageError
from tests.helpers import ORCHARD, assert_sound, axiom, inline

PLUM, PEAR = "'plum jam' SubClassOf 'stone fruit jam'", "'pear tart' SubClassOf 'pome tart'"
REQUESTS = [
    {"query": "'plum jam' SubClassOf ?"},
    {"query": "'sage leaf' SubClassOf ? some ?"},
    {"query": "jam and 'made from' some 'stone fruit'"},
    {"query": "'made from' some ('part of' some tree)"},
    {"query": PEAR},
    {"kinds": ["subclass", "relation", "definition"]},
]


def deciding(ontology, accepted=(), rejected=()):
    accepted, rejected = (tuple(map(ontology.parse_axiom, texts)) for texts in (accepted, rejected))
    return Decided(accepted, rejected, withheld=frozenset(map(Change.add, accepted + rejected)))


def ask(suggester, **request):
    return suggester.answer(Request.of(suggester.ontology, **request))


@pytest.fixture
def suggester(orchard, model):
    return Suggester(orchard, model)


def test_an_answer_does_not_depend_on_what_was_asked_before(model_folder):
    def fresh():
        ontology = owlembed.load(ORCHARD)
        return Suggester(
            ontology, owlembed.load_model(model_folder, "cpu"), deciding(ontology, [PLUM], [PEAR])
        )

    alone, used = [ask(fresh(), **request) for request in REQUESTS], fresh()
    assert [ask(used, **request) for request in reversed(REQUESTS)] == alone[::-1]
    assert [ask(used, **request) for request in REQUESTS] == alone


def test_an_acceptance_is_worked_in_once(orchard, model, monkeypatch):
    suggester = Suggester(orchard, model, deciding(orchard, [PLUM]))
    first = [ask(suggester, **request) for request in REQUESTS]
    assert PLUM in first[0].entailed_examples
    monkeypatch.setattr(Reasoner, "__init__", lambda *_: pytest.fail("classified again"))
    monkeypatch.setattr(Feedback, "fit", lambda *_, **__: pytest.fail("fitted again"))
    assert [ask(suggester, **request) for request in REQUESTS] == first


def test_an_accepted_axiom_is_judged_as_check_judges_it():
    ontology = inline("""
        SubClassOf(:Vegan ObjectAllValuesFrom(:has :Plant)) DisjointClasses(:Plant :Meat) SubClassOf(:Salad :Vegan)
        SubClassOf(:Stew ObjectSomeValuesFrom(:has :Meat))""")
    clashing, safe = (
        axiom("SubClassOf(:Salad ObjectSomeValuesFrom(:has :Meat))"),
        axiom("SubClassOf(:Salad ObjectSomeValuesFrom(:has :Plant))"),
    )
    assert ontology.check(clashing) == "incoherent"
    scorers = InformedScorers(ontology, owlembed.train(ontology, dim=2), Decided(accepted=(clashing, safe)))
    assert scorers.grown.tables.ontology.axioms - ontology.axioms == {safe}


def test_reasons_say_what_they_rest_on(orchard, model, suggester):
    (row,) = ask(suggester, query=PLUM)
    assert [reason.basis for reason in row.reasons] == [
        Basis.PATTERN,
        Basis.PATTERN,
        Basis.LOGIC,
        Basis.CONSEQUENCE,
    ]
    bases = {
        reason.basis
        for row in ask(suggester, top=60, kinds=["subclass", "relation"])
        for reason in row.reasons
    }
    assert bases >= {Basis.NEIGHBOURS, Basis.NAME}
    assert Basis.NOTE not in bases


def test_a_branch_scores_only_its_own_classes_and_scores_them_the_same(orchard, suggester, monkeypatch):
    everywhere, batches, scores = {row.id: row.score for row in ask(suggester, top=30)}, [], Scorer.scores
    monkeypatch.setattr(
        Scorer, "scores", lambda self, batch, triples: batches.append(batch) or scores(self, batch, triples)
    )
    found = ask(suggester, under=["jam", "'pome tart'"], top=10, kinds=["subclass", "relation"])
    assert_sound(orchard, found)
    assert found[0].score == pytest.approx(everywhere[found[0].id], abs=0.01)
    tops = [orchard.names.resolve(name, "C") for name in ("jam", "pome tart")]
    inside = {c for c in orchard.own_classes if any(orchard.entails(("SubClassOf", c, top)) for top in tops)}
    assert {orchard.forms.concepts[i] for batch in batches for i in batch.ids} == inside
    assert PLUM in [row.text for row in found]


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"kinds": ["definition"]},
        {"query": "'quince tart'"},
        {"query": "'quince tart' SubClassOf ? some ?"},
    ],
)
def test_only_axioms_with_the_relation_are_listed(orchard, suggester, request_):
    found = ask(suggester, relations=["made from"], top=5, **request_)
    assert len(found) == 5
    assert all(orchard.names.resolve("made from", "P") in names_in(row.axiom) for row in found)


def test_a_query_is_answered_from_the_branch(orchard, suggester):
    found = ask(suggester, query="? SubClassOf 'made from' some gooseberry", under="tart", top=5)
    assert len(found) == 5
    assert all(
        orchard.entails(("SubClassOf", row.axiom[1], orchard.names.resolve("tart", "C"))) for row in found
    )


@pytest.mark.parametrize(
    ("request_", "error", "message"),
    [
        ({"under": ["jamm"]}, QueryError, "unknown class jamm; did you mean jam"),
        ({"under": [""]}, UsageError, "need a name"),
        ({"under": ["obsolete plum preserve"]}, QueryError, "is obsolete"),
        ({"relations": ["jam"]}, QueryError, "that is the name of a class"),
        ({"relations": ["made from"], "kinds": ["subclass"]}, UsageError, "--relation goes with"),
        ({"under": ["tart"], "query": "jam SubClassOf ?"}, QueryError, "keep no answer"),
        ({"top": 0}, UsageError, "at least 1"),
        ({"top": 2.5}, UsageError, "whole number"),
    ],
)
def test_requests_that_are_refused(suggester, request_, error, message):
    with pytest.raises(error, match=message):
        ask(suggester, **request_)


@pytest.mark.parametrize("query", [None, "A", "? SubClassOf r some B"])
def test_an_absurd_top_gives_all_that_there_is(query):
    ontology = inline("SubClassOf(:A :B) SubClassOf(:C ObjectSomeValuesFrom(:r :B)) SubClassOf(:D :C)")
    suggester = Suggester(ontology, owlembed.train(ontology, dim=2))
    found = ask(suggester, query=query, top=10**20)
    assert found.rows
    assert found == ask(suggester, query=query, top=1000)


def test_a_class_gets_one_definition():
    ontology = inline("""
        SubClassOf(:OakLeaf :Leaf) SubClassOf(:OakLeaf ObjectSomeValuesFrom(:of :Oak))
        SubClassOf(:OakLeaf ObjectSomeValuesFrom(:on :Oak))""")
    model = owlembed.train(ontology, dim=2)

    def listed(**decisions):
        suggester = Suggester(ontology, model, deciding(ontology, **decisions))
        return [row.axiom for row in ask(suggester, kinds=["definition"])]

    (first,) = listed()
    (second,) = listed(rejected=[first])
    assert first != second
    assert listed(accepted=[first]) == []


@pytest.mark.parametrize("role", ["owl:topObjectProperty", "owl:bottomObjectProperty"])
def test_a_built_in_property_trains_and_is_not_suggested(role):
    ontology = inline(f"""
        SubClassOf(:A :B) SubClassOf(:C ObjectSomeValuesFrom({role} :B)) SubClassOf(:A ObjectSomeValuesFrom(:z :E))
        SubClassOf(:D :B) SubClassOf(:E :F)""")
    for seed in range(8):  # each removes other axioms
        model = owlembed.train(ontology, dim=2, passes=1, seed=seed)
    for query in (None, "D SubClassOf ? some ?"):
        found = ask(Suggester(ontology, model), query=query, top=50)
        assert found.rows
        assert not any(TOP_ROLE in names_in(row.axiom) for row in found)


def test_assertions_alone_are_enough_to_rank_links():
    ontology = inline(" ".join(f"ObjectPropertyAssertion(:knows :p{i} :p{3 * i % 11})" for i in range(11)))
    suggester = Suggester(ontology, owlembed.train(ontology, dim=4))
    assert {row.axiom[0] for row in ask(suggester, kinds=["link"])} == {"ObjectPropertyAssertion"}
    with pytest.raises(QueryError, match=r"no class hierarchy.*--kind link"):
        ask(suggester)


def test_a_thesaurus_has_no_class_hierarchy(cli, tmp_path):
    (tmp_path / "birds.ttl").write_text("""
        @prefix : <http://example.org/birds/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        :all a skos:ConceptScheme . :bird a skos:Concept . :wren a skos:Concept ; skos:broader :bird .""")
    result = cli("suggest", "birds.ttl")
    assert (result.code, result.out) == (1, "")
    assert "no class hierarchy" in result.err
    assert not (tmp_path / "birds.owlembed").exists()
