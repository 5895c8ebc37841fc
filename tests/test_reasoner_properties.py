"""Random EL++ ontologies, judged by HermiT and by the reasoner's own fresh start."""

from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

import owlembed
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import AND, CHAIN, NOTHING, ONE_OF, SOME, SUBCLASS, THING, VALUE, functional, make
from tests.helpers import T, hermit, save_axioms

CLASSES = [T + name for name in "ABCDE"]
R, S, U = ROLES = [T + name for name in "rsu"]
INDIVIDUALS = [T + name for name in "ab"]
classes, roles, individuals = map(st.sampled_from, (CLASSES, ROLES, INDIVIDUALS))


def term(head, *parts):
    return st.tuples(*parts).map(lambda arguments: make(head, arguments))


def expressions(leaves, more=lambda inner: []):
    return st.recursive(
        leaves,
        lambda inner: st.one_of(term(AND, inner, inner), term(SOME, roles, inner), *more(inner)),
        max_leaves=3,
    )


def class_axioms(c):
    kinds = [term(SUBCLASS, classes, c)] * 2 + [term(SUBCLASS, c, c), term(SUBCLASS, c, classes)]
    kinds += [
        term("EquivalentClasses", classes, c).filter(lambda a: len(a) > 2),
        term("ObjectPropertyDomain", roles, c),
    ]
    return st.one_of(*kinds, term("DisjointClasses", c, c).filter(lambda a: a[1] != a[2]))


NAMED = st.sampled_from([*CLASSES * 3, THING])
PLAIN = expressions(NAMED)
WITH_NOMINALS = expressions(
    st.one_of(NAMED, NAMED, term(ONE_OF, individuals), term(VALUE, roles, individuals))
)
BEYOND_EL = expressions(
    NAMED,
    lambda c: [
        term("ObjectUnionOf", c, c),
        term("ObjectComplementOf", c),
        term("ObjectAllValuesFrom", roles, c),
        term(SOME, term("ObjectInverseOf", roles), c),
        term("ObjectHasSelf", roles),
        *(term(f"Object{b}Cardinality", st.integers(0, 2), roles, c) for b in ("Min", "Max", "Exact")),
    ],
)
ASSERTIONS = term("ClassAssertion", PLAIN, individuals) | term(
    "ObjectPropertyAssertion", roles, individuals, individuals
)
# Regular, as HermiT requires. No chain ends in a role whose range is weaker than the chain's own.
ROLE_AXIOMS = st.sampled_from([
    ("SubObjectPropertyOf", R, S),
    ("SubObjectPropertyOf", S, U),
    ("SubObjectPropertyOf", (CHAIN, R, S), S),
    ("SubObjectPropertyOf", (CHAIN, R, S, R), U),
    ("SubObjectPropertyOf", (CHAIN, U, R), U),
    ("TransitiveObjectProperty", R),
    ("TransitiveObjectProperty", U),
    ("ReflexiveObjectProperty", R),
    ("ObjectPropertyRange", R, CLASSES[0]),
    ("ObjectPropertyRange", S, CLASSES[1]),
])  # fmt: skip
QUESTIONS = {(SUBCLASS, *pair) for pair in permutations([*CLASSES, NOTHING], 2) if pair[0] != NOTHING}
QUESTIONS |= {(SUBCLASS, a, (SOME, r, b)) for a in CLASSES[:3] for r in ROLES for b in CLASSES[:3]}
QUESTIONS |= {("ClassAssertion", c, i) for c in CLASSES for i in INDIVIDUALS}


def ontologies(c):
    parts = (
        st.sets(class_axioms(c), min_size=3, max_size=8),
        st.sets(ROLE_AXIOMS, max_size=4),
        st.sets(ASSERTIONS, max_size=2),
    )
    return st.tuples(*parts).map(lambda sets: set().union(*sets))


def save(folder, name, axioms):
    return save_axioms(folder / name, axioms, QUESTIONS)


def entailed(ontology, questions):
    return {question for question in sorted(questions, key=functional) if ontology.reasoner.entails(question)}


@settings(max_examples=150)
@given(ontologies(PLAIN) | ontologies(WITH_NOMINALS), st.sets(term(SUBCLASS, PLAIN, PLAIN), max_size=4))
def test_el_entailments_are_hermits_before_and_after_normalising(oracle, tmp_path, axioms, more):
    source, normalised, questions = (
        save(tmp_path, "source.ofn", axioms),
        tmp_path / "normal.ofn",
        QUESTIONS | more,
    )
    expected, ontology = hermit(oracle, source, questions, tmp_path), owlembed.load(source)
    assert ontology.axioms == axioms
    pairs = {(SUBCLASS, *pair) for pair in ontology.reasoner.pairs()}
    assert pairs == {
        q for q in expected if q[0] == SUBCLASS and q[1] in CLASSES and q[2] in CLASSES and q[1] != q[2]
    }
    assert entailed(ontology, questions) == expected
    ontology.write_normal_forms(normalised)
    assert entailed(owlembed.load(normalised), questions) == expected
    assert hermit(oracle, normalised, questions, tmp_path) == expected


@settings(max_examples=100)
@given(st.sets(class_axioms(BEYOND_EL), min_size=3, max_size=7))
def test_weakening_never_yields_a_wrong_entailment(oracle, tmp_path, axioms):
    source = save(tmp_path, "source.ofn", axioms)
    assert entailed(owlembed.load(source), QUESTIONS) <= hermit(oracle, source, QUESTIONS, tmp_path)


def fresh(axioms):
    return Reasoner(normalize(axioms, CLASSES, ROLES, INDIVIDUALS).forms)


def expected_verdict(axioms, axiom):
    before, after = fresh(axioms), fresh(axioms | {axiom})
    if before.entails(axiom):
        return "entailed"
    if not after.consistent or after.unsatisfiable() != before.unsatisfiable():
        return "incoherent"
    live = [THING, *sorted(set(CLASSES) - set(before.unsatisfiable()))]
    merged = [("EquivalentClasses", *pair) for pair in permutations(live, 2)]
    return (
        "equivalence" if any(after.entails(pair) and not before.entails(pair) for pair in merged) else "new"
    )


@settings(max_examples=150)
@given(ontologies(PLAIN), st.lists(class_axioms(PLAIN) | ASSERTIONS, min_size=1, max_size=5))
def test_what_if_agrees_with_a_fresh_start_and_leaves_no_trace(axioms, additions):
    reasoner, kept = fresh(axioms), set(axioms)
    if not reasoner.consistent:
        return
    for _ in range(2):
        with reasoner.what_if():
            kept = set(axioms)
            for axiom in additions:
                verdict = reasoner.judge(axiom, keep=True)
                assert verdict == expected_verdict(kept, axiom)
                kept |= {axiom} if verdict == "new" else set()
    untouched = fresh(axioms)
    assert all(reasoner.entails(q) == untouched.entails(q) for q in (*QUESTIONS, *additions))


@settings(max_examples=60)
@given(ontologies(WITH_NOMINALS))
def test_an_explanation_is_sufficient_and_minimal(tmp_path, axioms):
    ontology = owlembed.load(save(tmp_path, "source.ofn", axioms))
    for goal in sorted(entailed(ontology, QUESTIONS), key=functional)[::7]:
        reasons = set(ontology.explain(goal))
        assert reasons <= axioms
        assert fresh(reasons).entails(goal)
        assert not any(fresh(reasons - {reason}).entails(goal) for reason in reasons)
