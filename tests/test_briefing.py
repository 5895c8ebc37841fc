"""The context that every front end shows of a finding."""

import re
import sys
from dataclasses import replace

import pytest

from owlembed.changes import Basis, Change, Finding, NewTerm, Reason
from owlembed.cli.finding_table import print_findings
from owlembed.review.briefing import Briefer, brief, marked
from owlembed.review.sentences import Phrasing, plain, verb_phrase
from owlembed.suggestions.results import Duplicate
from tests.garden import findings, garden
from tests.helpers import T, axiom, every_form, inline


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("SubClassOf(:A :B)", "A is a kind of B."),
        ("SubClassOf(:A ObjectSomeValuesFrom(:partOf :B))", "Every A is part of some B."),
        ("EquivalentClasses(:A ObjectIntersectionOf(:B ObjectSomeValuesFrom(:has_part :C)))", "A is defined as any B that has part some C."),
        ("SubClassOf(ObjectIntersectionOf(:A ObjectSomeValuesFrom(:eats ObjectUnionOf(:B :C))) :D)", "Every A that eats some (B or C) is a kind of D."),
        ("SubClassOf(:A ObjectMaxCardinality(2 :eats))", "Every A eats at most 2 thing."),
        ("ClassAssertion(:A :i)", "i is an instance of A."),
        ("ObjectPropertyAssertion(:author :i :j)", "i has as author j."),
        ("DisjointClasses(:A :B)", "No A is a kind of B."),
        ("DisjointClasses(:A :B :C)", "Nothing is two of A, B, C."),
        ("EquivalentClasses(:A :B :C)", "A, B, C are all the same."),
        ("ObjectPropertyDomain(:eats :A)", "Whatever eats something is a kind of A."),
        ("SubObjectPropertyOf(:r :s)", "r SubPropertyOf s."),
    ],
)  # fmt: skip
def test_an_axiom_reads_as_a_sentence_and_can_be_briefed(text, sentence):
    ontology, change = inline(text), Change.add(axiom(text))
    assert plain(Phrasing(ontology).sentence(change)) == sentence
    assert plain(Briefer(ontology).brief(Finding(1, 1, change, text, ())).sentence) == sentence


@pytest.mark.parametrize(
    ("label", "phrase"),
    [
        ("positively regulates", "positively regulates"),
        ("develops_from", "develops from"),
        ("hasTopping", "has topping"),
        ("in taxon", "is in taxon"),
        ("continuous with", "is continuous with"),
        ("process of", "is process of"),
        ("has DNA part", "has DNA part"),
    ],
)
def test_a_property_reads_as_a_verb(label, phrase):
    assert verb_phrase(label) == phrase


def test_quotes_are_marked_as_whole_words_and_an_objection_wins():
    reasons = [
        Reason(Basis.DEFINITION, "", against=True, quote="not"),
        Reason(Basis.DEFINITION, "", quote="not  a cell"),
        Reason(Basis.DEFINITION, "", quote="absent"),
    ]
    assert marked("A knot, not a cell.", reasons) == (
        ("A knot, ", ""),
        ("not", "against"),
        (" a cell", "for"),
        (".", ""),
    )


def test_edges_show_what_each_action_does():
    ontology = garden()
    parent, replacement, removal, new_term, *_ = brief(findings(ontology), ontology)
    assert parent.edges == (
        ("part of", "tree", "kept", ()),
        ("is a", "fruit", "redundant", ()),
        ("is a", "pome", "proposed", ("fruit",)),
    )
    assert [(edge.target, edge.fate) for edge in replacement.edges] == [
        ("tree", "kept"),
        ("fruit", "redundant"),
        ("berry", "removed"),
        ("drupe", "proposed"),
    ]
    assert (removal.edges[-1], removal.replaced) == (("is a", "tree", "removed", ()), [])
    assert plain(removal.sentence) == "Remove the statement “plum is a kind of tree”."
    assert (new_term.kind, new_term.manchester) == ("new term", "medlar SubClassOf pome")
    assert new_term.subject.definition == "A brown pome that is eaten when overripe."
    assert [alternative.manchester for alternative in new_term.alternatives] == ["medlar SubClassOf fruit"]


def test_a_term_to_create_shows_its_duplicates():
    ontology, term = garden(), NewTerm.requested("damson")
    row = Finding(1, 1, Change.create(term), "damson", ())
    (briefing,) = brief([row], ontology, {term: [Duplicate(T + "plum", "plum", 0.9, "")]})
    assert plain(briefing.sentence) == "Add the new term damson."
    assert [card.definition for card in briefing.duplicates] == ["A purple fruit with a single stone."]


def test_a_branch_is_the_broadest_class_that_holds_at_most_a_third():
    chains = " ".join(
        f"SubClassOf(:{x}3 :{x}2) SubClassOf(:{x}2 :{x}1) SubClassOf(:{x}1 :root)" for x in "abc"
    )
    briefer = Briefer(inline(chains))
    assert [briefer.branch(T + name) for name in ("a3", "b1", "root", "unknown")] == ["a1", "b1", "root", ""]


def test_the_table_has_the_best_reason_and_no_paragraph(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    first = findings(garden())[0]
    print_findings([first, replace(first, rank=2, reasons=(Reason(Basis.NOTE, "a long story " * 40),))])
    lines = re.sub(r"\x1b\[.*?m", "", capsys.readouterr().out).rstrip().splitlines()
    assert [line[24:] for line in lines[2:5]] == [
        "quince SubClassOf pome",
        "both definitions speak of a papery core",
        "against: its definition does not call it fleshy",
    ]
    assert len(lines) == 8
    assert lines[-1].endswith("…")
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("make_change", [Change.remove, Change.flag])
def test_any_stated_axiom_can_be_a_row(make_change):
    ontology = every_form()
    rows = [Finding(1, 1, make_change(stated), "", ()) for stated in ontology.axioms]
    briefings = brief(rows, ontology)
    assert len({plain(briefing.sentence) for briefing in briefings}) == len(rows)
    assert not any(edge.fate == "proposed" for briefing in briefings for edge in briefing.edges)
