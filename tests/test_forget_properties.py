"""Random ontologies: the result of forgetting is sound, and as complete as it claims."""

from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from owlembed.logic.expressions import conjunction, mentions
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.logic.terms import NOTHING, SOME, THING, substitute
from owlembed.transform.forgetting.interpolate import interpolate
from tests.helpers import hermit, save_axioms
from tests.test_reasoner_properties import (
    BEYOND_EL,
    CLASSES,
    INDIVIDUALS,
    PLAIN,
    ROLE_AXIOMS,
    ROLES,
    WITH_NOMINALS,
    class_axioms,
    ontologies,
)

FORGOTTEN = st.sets(st.sampled_from([*CLASSES * 2, *ROLES]), min_size=1, max_size=3)
TBOXES = st.builds(
    set.union, st.sets(class_axioms(PLAIN), min_size=4, max_size=10), st.sets(ROLE_AXIOMS, max_size=4)
)


def depth_two(forgotten):
    """The kept names, and one ∃ and two over them, alone and beside a name."""
    classes, roles = ([name for name in names if name not in forgotten] for names in (CLASSES, ROLES))
    flat = [THING, *classes, *map(conjunction, combinations(classes, 2))]
    one = [(SOME, role, filler) for role in roles for filler in flat]
    beside = [conjunction([cls, part]) for cls in classes for part in one if isinstance(part[2], str)]
    two = [(SOME, role, filler) for role in roles for filler in (*one, *beside)]
    return [NOTHING, *flat, *one, *beside, *two]


def subsumptions(axioms, expressions):
    """Every entailed pair, by one classification with a name for each expression."""
    names = {f"urn:question:{i}": expression for i, expression in enumerate(expressions)}
    named = {("EquivalentClasses", *pair) for pair in names.items()}
    reasoner = Reasoner(normalize(axioms | named, CLASSES, ROLES, INDIVIDUALS).forms)
    return {(names[sub], names[sup]) for sub, sup in reasoner.pairs() if sub in names and sup in names}


def read_back(result):
    """The new axioms, with each helper replaced by what it stands for."""
    return {substitute(axiom, {h.iri: h.meaning for h in result.helpers}) for axiom in result.added}


def check(axioms, forgotten, budget=1000, step=1):
    result = interpolate(axioms, set(CLASSES), forgotten, budget)
    assert not any(mentions(axiom, forgotten) for axiom in result.axioms)
    assert result.untouched == {axiom for axiom in axioms if not mentions(axiom, forgotten)}
    source = Reasoner(normalize(axioms, CLASSES, ROLES, INDIVIDUALS).forms)
    assert [axiom for axiom in read_back(result) if not source.entails(axiom)] == []
    if not result.losses:
        expressions = depth_two(forgotten)[::step]
        assert not subsumptions(result.axioms, expressions) ^ subsumptions(axioms, expressions)
    return result


@settings(max_examples=150)
@given(TBOXES, FORGOTTEN, st.sampled_from([1000, 1000, 1]))
def test_input_and_output_agree_to_depth_two(axioms, forgotten, budget):
    assert check(axioms, forgotten, budget).losses == []


@settings(max_examples=40)
@given(ontologies(PLAIN) | ontologies(WITH_NOMINALS), FORGOTTEN)
def test_with_individuals_they_agree_unless_a_loss_is_reported(axioms, forgotten):
    check(axioms, forgotten, step=5)


@settings(max_examples=60)
@given(st.sets(class_axioms(BEYOND_EL), min_size=3, max_size=7), FORGOTTEN)
def test_hermit_entails_every_new_axiom_beyond_el(oracle, tmp_path, axioms, forgotten):
    result = interpolate(axioms, set(CLASSES), forgotten)
    assert not any(mentions(axiom, forgotten) for axiom in result.axioms)
    questions = {axiom for axiom in read_back(result) if len(set(axiom[1:])) > 1}
    assert (
        hermit(oracle, save_axioms(tmp_path / "in.ofn", axioms, questions), questions, tmp_path) == questions
    )
    assert {loss.axiom for loss in result.losses} <= axioms - result.untouched
