"""What the judge knows beyond EL++."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import owlembed
from owlembed.logic.terms import NOTHING, SOME, SUBCLASS
from owlembed.ontology.hermit import harmless_axioms
from tests.helpers import DATA, SHARED, axioms, hermit, inline, needs_data, save_axioms, write
from tests.test_reasoner_properties import CLASSES, R, S, U, classes, term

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


CREW = """InverseObjectProperties(:sails :sailedBy) ObjectPropertyDomain(:sails :Sailor) ObjectPropertyRange(:sails :Boat)
    DisjointClasses(:Sailor :Boat :Port) SubClassOf(:Ketch ObjectSomeValuesFrom(:sailedBy :Cook)) SubClassOf(:Cove :Port)
    SubObjectPropertyOf(:steeredBy :sailedBy) SubObjectPropertyOf(:steers :sails) InverseObjectProperties(:steers :helmedBy)
    SymmetricObjectProperty(:twinnedWith) ObjectPropertyDomain(:twinnedWith :Port) SubClassOf(:Bay ObjectSomeValuesFrom(:helmedBy :Mate))
    SubClassOf(:Cadet ObjectAllValuesFrom(:sails :Dinghy)) DisjointClasses(:Dinghy :Barge)
    ObjectPropertyDomain(:moors ObjectUnionOf(:Boat :Port)) ObjectPropertyAssertion(:sails :skipper :tern)
    ObjectPropertyDomain(ObjectInverseOf(:tows) :Boat) SubObjectPropertyOf(:pulledBy ObjectInverseOf(:tows))"""


@pytest.mark.parametrize(
    ("axiom", "verdict"),
    [
        ("Ketch SubClassOf Boat", "entailed"),
        ("Ketch SubClassOf sailedBy some Sailor", "entailed"),
        ("Bay SubClassOf sailedBy some Mate", "entailed"),
        ("tern Type sailedBy value skipper", "entailed"),
        ("Ketch SubClassOf sailedBy some Cove", "incoherent"),
        ("Ketch SubClassOf steeredBy some Cove", "incoherent"),
        ("Cove SubClassOf helmedBy some Mate", "incoherent"),
        ("Cove SubClassOf twinnedWith some Ketch", "incoherent"),
        ("Barge SubClassOf sailedBy some Cadet", "incoherent"),
        ("Cove SubClassOf pulledBy some Ketch", "incoherent"),
        ("Sailor SubClassOf moors some Ketch", "incoherent"),
        ("Cove SubClassOf moors some Ketch", "new"),
        ("Barge SubClassOf sailedBy some Cook", "new"),
    ],
)
def test_inverse_and_symmetric_properties(axiom, verdict):
    assert inline(CREW).check(axiom) == verdict


def test_an_inverse_explains_but_does_not_classify():
    ontology = inline(CREW)
    assert set(ontology.explain("Ketch SubClassOf Boat")) == axioms("""InverseObjectProperties(:sails :sailedBy)
        ObjectPropertyRange(:sails :Boat) SubClassOf(:Ketch ObjectSomeValuesFrom(:sailedBy :Cook))""")
    assert ontology.parse_axiom("Ketch SubClassOf Boat")[1:] not in set(ontology.reasoner.pairs())


any_role = st.sampled_from([R, S, U])
INVERSES = (
    term("InverseObjectProperties", any_role, any_role)
    | term("SymmetricObjectProperty", any_role)
    | term("SubObjectPropertyOf", any_role, any_role | term("ObjectInverseOf", any_role))
)
ENDS = st.one_of(
    term("ObjectPropertyDomain", any_role, classes | term("ObjectUnionOf", classes, classes)),
    term("ObjectPropertyRange", any_role, classes),
    term(SUBCLASS, classes, term("ObjectAllValuesFrom", any_role, classes)),
)


@settings(max_examples=100)
@given(*(st.sets(kind, min_size=2, max_size=4) for kind in (SIMPLE, INVERSES, ENDS, APART)), SIMPLE)
def test_hermit_confirms_what_inverses_give(oracle, tmp_path, simple, inverses, ends, apart, axiom):
    stated, empties = {*simple, *inverses, *ends, *apart}, {(SUBCLASS, c, NOTHING) for c in CLASSES}
    source = save_axioms(tmp_path / "a.ofn", stated, empties | {axiom})
    verdict = owlembed.load(source).check(axiom)
    if verdict == "entailed":
        assert hermit(oracle, source, {axiom}, tmp_path) == {axiom}
    if verdict == "incoherent":
        assert hermit(oracle, save_axioms(tmp_path / "b.ofn", stated | {axiom}, empties), empties, tmp_path)


FINS = """AnnotationAssertion(obo:RO_0002161 :Fin :Mammal) AnnotationAssertion(obo:RO_0002175 :Paddle :Whale)
    SubClassOf(:Whale :Mammal) SubClassOf(:Paddle :Limb) SubClassOf(:Hair ObjectSomeValuesFrom(obo:RO_0002160 :Whale))
    SubClassOf(:Ray ObjectSomeValuesFrom(obo:BFO_0000050 :Web)) SubClassOf(:Web ObjectSomeValuesFrom(obo:BFO_0000050 :Fin))
    Declaration(ObjectProperty(obo:RO_0002162))"""


@pytest.mark.parametrize(
    ("axiom", "verdict"),
    [
        ("Ray SubClassOf RO:0002162 some Whale", "incoherent"),
        ("Hair SubClassOf BFO:0000050 some Web", "incoherent"),
        ("Paddle SubClassOf Fin", "incoherent"),
        ("Limb SubClassOf BFO:0000050 some Fin", "incoherent"),
        ("Fin SubClassOf Limb", "new"),
        ("Fin DisjointWith RO:0002162 some Mammal", "new"),
    ],
)
def test_taxon_constraints(axiom, verdict):
    assert inline(FINS).check(axiom) == verdict


@pytest.mark.parametrize(
    "typedef",
    ["[Typedef]\nid: excluded_subClassOf\nis_metadata_tag: true\n", "[Typedef]\nid: excluded_subClassOf\n"],
)
def test_an_excluded_parent_is_refused_however_it_would_follow(tmp_path, typedef):
    stanzas = ["X:1\nrelationship: excluded_subClassOf X:2", "X:2", "X:3\nis_a: X:2", "X:4"]
    text = "ontology: x\n" + "".join(f"[Term]\nid: {stanza}\n" for stanza in stanzas) + typedef
    ontology = owlembed.load(write(tmp_path, "x.obo", text))
    verdicts = [ontology.check(f"X:1 SubClassOf X:{number}") for number in (2, 3, 4)]
    assert verdicts == ["excluded", "excluded", "new"]
    assert ontology.with_axioms(set(ontology.axioms)).check("X:1 SubClassOf X:2") == "excluded"


@needs_data
def test_the_shared_cases():
    trio = owlembed.load(SHARED / "faults" / "inverse-domain" / "i.ofn")
    assert trio.check("Trio SubClassOf Band") == "entailed"
    assert trio.check("Trio SubClassOf hasPlayer some Ballad") == "incoherent"
    music = owlembed.load(SHARED / "faults" / "excluded-parent" / "mus.obo")
    assert music.check("'harp repair' SubClassOf 'string instrument repair'") == "excluded"


def test_hermit_drops_the_later_of_two_rows_that_clash(oracle):
    """The clash takes counting, which the judge cannot do."""
    ontology = inline("""SubClassOf(:Duo ObjectMaxCardinality(2 :has)) DisjointClasses(:Harp :Lute :Oboe)
        SubClassOf(:Duo ObjectSomeValuesFrom(:has :Harp)) Declaration(Class(:Band))""")
    texts = ["Duo SubClassOf has some Lute", "Duo SubClassOf has some Oboe", "Duo SubClassOf Band"]
    rows = [ontology.parse_axiom(text) for text in texts]
    assert harmless_axioms(ontology, rows) == {rows[0], rows[2]}
