"""Clashes with `only` and with "at most one", which are outside EL++."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import owlembed
from owlembed.logic.terms import NOTHING, SOME, SUBCLASS
from tests.helpers import DATA, hermit, inline, needs_data, save_axioms
from tests.test_reasoner_properties import CLASSES, R, S, classes, term

MENU = """DisjointClasses(:Bean :Leek :Ham) SubClassOf(:Bacon :Ham) SubClassOf(:Fava :Bean) SubClassOf(:Stock :Food)
    SubClassOf(:Pottage ObjectAllValuesFrom(:has ObjectUnionOf(:Bean :Leek))) SubClassOf(:Broth :Pottage)
    SubObjectPropertyOf(:hasMain :has) SubClassOf(:Hash ObjectSomeValuesFrom(:hasMain :Bacon))
    FunctionalObjectProperty(:hasMain) SubClassOf(:Roll ObjectMaxCardinality(1 :has)) SubClassOf(:Bun :Roll)
    SubClassOf(:Bap ObjectSomeValuesFrom(:has :Leek)) SubClassOf(:Bap :Roll) SubClassOf(:Cup :Soup) SubClassOf(:Cup :Pottage)
    DifferentIndividuals(:hot :cold) FunctionalObjectProperty(:served) ObjectPropertyAssertion(:served :lunch :hot)
    ObjectPropertyRange(:with ObjectUnionOf(:Bean :Ham))"""


@pytest.mark.parametrize(
    ("axiom", "verdict"),
    [
        ("Broth SubClassOf has some Bacon", "incoherent"),
        ("Broth SubClassOf hasMain some Ham", "incoherent"),
        ("Broth SubClassOf has some Fava", "new"),
        ("Broth SubClassOf has some Stock", "new"),
        ("Hash SubClassOf Pottage", "incoherent"),
        ("Soup SubClassOf has some Ham", "incoherent"),
        ("Hash SubClassOf hasMain some Leek", "incoherent"),
        ("Hash SubClassOf has some Leek", "new"),
        ("Bap SubClassOf has some Bean", "incoherent"),
        ("Bun SubClassOf has some Bean", "new"),
        ("Bun SubClassOf with some Leek", "incoherent"),
        ("lunch Type served value cold", "incoherent"),
    ],
)
def test_worked_verdicts(axiom, verdict):
    ontology = inline(MENU)
    assert [ontology.check(axiom) for _ in range(2)] == [verdict] * 2


roles = st.sampled_from([R, S])
SIMPLE = term(SUBCLASS, classes, classes | term(SOME, roles, classes))
LIMITS = term("FunctionalObjectProperty", roles) | term(
    SUBCLASS,
    classes,
    term("ObjectAllValuesFrom", roles, classes | term("ObjectUnionOf", classes, classes))
    | term("ObjectMaxCardinality", st.just(1), roles),
)
APART = term("DisjointClasses", classes, classes).filter(lambda axiom: axiom[1] != axiom[2])


@settings(max_examples=100)
@given(*(st.sets(kind, min_size=2, max_size=4) for kind in (SIMPLE, LIMITS, APART)), SIMPLE)
def test_hermit_confirms_every_clash(oracle, tmp_path, simple, limits, apart, axiom):
    stated, questions = (
        {*simple, *limits, *apart, ("SubObjectPropertyOf", R, S)},
        {(SUBCLASS, c, NOTHING) for c in CLASSES},
    )
    if owlembed.load(save_axioms(tmp_path / "a.ofn", stated, questions)).check(axiom) == "incoherent":
        assert hermit(
            oracle, save_axioms(tmp_path / "b.ofn", stated | {axiom}, questions), questions, tmp_path
        )


@needs_data
def test_a_closed_pizza_takes_no_further_topping():
    ontology = owlembed.load(DATA / "small" / "pizza" / "pizza-owlcs.owl")
    assert ontology.check("Parmense SubClassOf hasTopping some OliveTopping") == "incoherent"
