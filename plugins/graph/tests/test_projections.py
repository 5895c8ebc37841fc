import pytest
from owlembed_graph import cate, owl2vec
from owlembed_graph.graph import HAS_SUBCLASS, IS_A, TYPE, Graph, role

from owlembed.logic.normal import nominal
from owlembed.logic.terms import AND, NOT, NOTHING, OR, SOME, THING, functional
from tests.helpers import T, axiom, axioms, inline

A, B, C, D = (T + name for name in "ABCD")
r, s, t, u = (role(T + name) for name in "rstu")
a, b = nominal(T + "a"), nominal(T + "b")


def edges(projection, body):
    return set(projection.project(sorted(axioms(body), key=functional)))


def under(sub, sup):
    return {(sub, IS_A, sup), (sup, HAS_SUBCLASS, sub)}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("SubClassOf(:A :B)", under(A, B)),
        ("SubClassOf(:A ObjectSomeValuesFrom(:r :B))", {(A, r, B)}),
        ("SubClassOf(ObjectSomeValuesFrom(:r :B) :A)", {(A, r, B)}),
        ("SubClassOf(:A ObjectAllValuesFrom(:r :B))", {(A, r, B)}),
        ("SubClassOf(:A ObjectMinCardinality(2 :r :B)) SubClassOf(ObjectMaxCardinality(1 :s :C) :A)", {(A, r, B), (A, s, C)}),
        ("ObjectPropertyDomain(:r :A) ObjectPropertyRange(:r :B) ObjectPropertyRange(:r :C) ObjectPropertyDomain(:s :D)", {(A, r, B), (A, r, C)}),
        # The published code keeps only the last of two sub-properties.
        ("SubClassOf(:A ObjectSomeValuesFrom(:r :B)) SubObjectPropertyOf(:s :r) SubObjectPropertyOf(:t :r) SubObjectPropertyOf(:r :u)", {(A, r, B), (A, s, B), (A, t, B)}),
        ("SubClassOf(:A ObjectSomeValuesFrom(:r :B)) SubClassOf(:C ObjectSomeValuesFrom(:s :D)) InverseObjectProperties(:r :s)", {(A, r, B), (B, s, A), (C, s, D), (D, r, C)}),
        ("EquivalentClasses(:A :B)", under(A, B)),
        ("EquivalentClasses(:A ObjectIntersectionOf(:B ObjectSomeValuesFrom(:r :C)))", under(A, B) | {(A, r, C)}),
        ("EquivalentClasses(:A ObjectUnionOf(:B :C))", under(A, B) | under(A, C)),
        ("ClassAssertion(:A :a) ObjectPropertyAssertion(:r :a :b)", {(a, TYPE, A), (a, r, b)}),
        ("SubClassOf(:A ObjectIntersectionOf(:B :C)) EquivalentClasses(:A ObjectSomeValuesFrom(:r :B)) DisjointClasses(:A :B)", set()),
        ("SubClassOf(:A ObjectHasValue(:r :a)) SubClassOf(:A ObjectSomeValuesFrom(:r ObjectIntersectionOf(:B :C)))", set()),
    ],
)  # fmt: skip
def test_owl2vec(body, expected):
    assert edges(owl2vec, body) == expected


def arrows(body):
    return {(head, tail) for head, relation, tail in edges(cate, body) if relation == IS_A}


def of_name(name):
    both, either = (AND, name, (NOT, name)), (OR, name, (NOT, name))
    return {(both, NOTHING), (both, name), (both, (NOT, name)), (THING, either), (name, either), ((NOT, name), either)}  # fmt: skip


def with_bounds(found):
    nodes = {node for arrow in found for node in arrow}
    return found | {arrow for node in nodes for arrow in ((node, node), (NOTHING, node), (node, THING))}


def test_cate_on_one_subsumption():
    implication = (OR, B, (NOT, A))
    own = {(A, B), (THING, implication), (B, implication), ((NOT, A), implication)}
    assert arrows("SubClassOf(:A :B)") == with_bounds(own | of_name(A) | of_name(B))


def test_cate_on_an_existential():
    some = (SOME, T + "r", B)
    implication, dom = (OR, (NOT, A), some), ("dom", some)
    own = {(A, some), (THING, implication), (some, implication), ((NOT, A), implication)}
    own |= {(("rel", some), r), (("cod", some), B), (dom, some), (some, dom)}
    assert arrows("SubClassOf(:A ObjectSomeValuesFrom(:r :B))") == with_bounds(own | of_name(A) | of_name(B))


def test_cate_on_a_universal():
    every, some = (cate.ALL, T + "r", B), (SOME, T + "r", (NOT, B))
    found = arrows("SubClassOf(:A ObjectAllValuesFrom(:r :B))")
    for same in ((NOT, some), (NOT, ("dom", some))):
        assert {(every, same), (same, every)} <= found
    assert {(("cod", some), (NOT, B)), ((AND, (NOT, some), some), NOTHING)} <= found


def test_cate_restates_equivalence_and_disjointness():
    found = arrows("EquivalentClasses(:A :B) DisjointClasses(:C :D)")
    assert {(A, B), (B, A), ((AND, C, D), NOTHING), ((AND, C, D), C), ((AND, C, D), D)} <= found
    normal = (OR, (NOT, C), (NOT, D))  # of ¬(C ⊓ D): a node, with no arrows but those of every node
    assert {arrow for arrow in found if normal in arrow} == {
        (normal, normal),
        (NOTHING, normal),
        (normal, THING),
    }


def test_cate_types_individuals_and_ignores_what_is_outside_alc():
    assert {edge for edge in edges(cate, "ClassAssertion(:A :a)") if edge[1] == TYPE} == {(a, TYPE, A)}
    assert not edges(
        cate,
        """ObjectPropertyAssertion(:r :a :b) SubObjectPropertyOf(:r :s) ObjectPropertyDomain(:r :A)
        SubClassOf(:A ObjectMinCardinality(2 :r :B)) SubClassOf(:A ObjectSomeValuesFrom(:r ObjectOneOf(:a)))""",
    )


def test_negation_normal_form():
    _, term, expected = axiom(
        """SubClassOf(ObjectComplementOf(ObjectIntersectionOf(ObjectComplementOf(:A) ObjectSomeValuesFrom(:r owl:Thing) :B))
        ObjectUnionOf(:A ObjectAllValuesFrom(:r owl:Nothing) ObjectComplementOf(:B)))"""
    )
    assert cate.negation_normal(term) == expected


def test_a_graph_numbers_concepts_then_roles_and_repeats_no_edge():
    forms = inline("SubClassOf(:A ObjectSomeValuesFrom(:r :B)) Declaration(Class(:C))").forms
    graph = Graph.of([(A, r, B), (A, r, B), (B, IS_A, ("dom", A))], forms)
    assert forms.concepts[2:] == [A, B, C]
    assert (graph.edges.tolist(), graph.nodes.tolist(), graph.size) == (
        [[2, 5, 3], [3, 6, 8]],
        [2, 3, 4, 8],
        9,
    )
