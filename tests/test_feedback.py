"""What `suggest` makes of earlier decisions."""

import shutil
from pathlib import Path

import pytest

import owlembed
from owlembed.changes import Decided
from owlembed.suggestions.candidates import Candidate
from owlembed.suggestions.vetting import vet
from tests.helpers import ORCHARD, assert_sound, axiom, inline, ofn, write
from tests.test_review_folder import SHED, fill_sheet, offer, outcome

PLUM, QUERY = "'plum jam' SubClassOf 'stone fruit jam'", "'plum jam' SubClassOf ?"


@pytest.fixture
def suggest(cli, model_folder):
    return lambda *options: cli("suggest", ORCHARD, "--model", model_folder, "--json", *options)


def texts(result):
    return [row["text"] for row in result.json["suggestions"]]


@pytest.mark.parametrize("folder", ["orchard.review", "week-1", "reviews/week-1"])
def test_a_rejection_never_returns_even_if_it_was_not_collected(suggest, orchard, model, folder):
    fill_sheet({offer(ORCHARD, [PLUM], folder)[0]: "no"}, folder)
    assert PLUM in texts(suggest("-q", QUERY, "--no-nearby"))
    for options in (
        ["-q", QUERY],
        ["-q", "? SubClassOf 'stone fruit jam'"],
        ["-q", PLUM],
        ["-o", "week-2"],
        ["-o", folder],
    ):
        result = suggest(*options)
        assert PLUM not in texts(result)
        assert f"0 accepted and 1 rejected axioms from {folder}" in result.err
    assert PLUM not in [row.text for row in owlembed.suggest(orchard, model)]
    assert PLUM in [row.text for row in owlembed.suggest(orchard, model, decisions=[])]


def test_other_folders_count_beside_the_output_or_by_name(cli, suggest):
    offer(ORCHARD, [PLUM], "a/b/c/one")
    outcome(cli, "--reject", 1, folder="a/b/c/one")
    assert PLUM in texts(suggest("-q", QUERY))
    assert PLUM not in texts(suggest("-q", QUERY, "-o", "a/b/c/two"))
    assert PLUM not in texts(suggest("-q", QUERY, "--decisions", "a/b/c/one/decisions.tsv"))
    assert "a/b is not a review folder" in suggest("--decisions", "a/b").err


def test_another_ontologys_folder_is_not_read(cli, suggest):
    offer(
        write(Path(), "shed.ofn", ofn(SHED)), ["Beam SubClassOf in some Oak", "Nail SubClassOf in some Oak"]
    )
    outcome(cli, "--reject", 1, "--accept", 2)
    assert suggest("-q", QUERY).err == ""


def test_folders_that_disagree_are_reported(cli, suggest):
    for folder, option in (("one", "--accept"), ("two", "--reject")):
        offer(ORCHARD, [PLUM], folder)
        outcome(cli, option, 1, folder=folder)
    result = suggest("-q", QUERY)
    assert f"{PLUM} was both accepted and rejected" in result.err
    assert PLUM not in texts(result)


def test_accepted_axioms_are_true_and_the_model_is_unchanged(cli, suggest, orchard, model, model_folder):
    saved = {path: path.read_bytes() for path in model_folder.iterdir()}
    first = owlembed.suggest(orchard, model, top=12, kinds=["subclass", "relation", "definition"])
    offer(ORCHARD, [PLUM, *(row.text for row in first if row.text != PLUM)])
    review = owlembed.open_review("review")
    review.accept(*review.pending)
    later = owlembed.suggest(orchard, model, top=40, kinds=["subclass", "relation", "definition"])
    assert_sound(orchard.with_axioms(orchard.axioms | {entry.axiom for entry in review.accepted}), later)
    assert PLUM in suggest("-q", QUERY).json["entailed"]["examples"]
    assert suggest("-q", PLUM).json["checked"][0]["evidence"].startswith("it was accepted in a review")
    assert {path: path.read_bytes() for path in model_folder.iterdir()} == saved
    assert (
        owlembed.suggest(orchard, model, top=12, kinds=["subclass", "relation", "definition"], decisions=[])
        == first
    )


@pytest.mark.parametrize(("option", "sign"), [("--accept", 1), ("--reject", -1)])
def test_decisions_move_like_candidates_more_than_others(cli, suggest, option, sign):
    def scores():
        return [suggest("-q", query).json["checked"][0]["score"] for query in (like, unlike)]

    like, unlike = (
        "'quince tart' SubClassOf 'made from' some quince",
        "'sage leaf' SubClassOf 'culinary herb leaf'",
    )
    before = scores()
    offer(ORCHARD, ["'gooseberry jam' SubClassOf 'made from' some gooseberry"])
    outcome(cli, option, 1)
    after = scores()
    assert sign * (after[0] - before[0]) > 0.02 > abs(after[1] - before[1])


def test_nothing_is_offered_that_would_bring_a_rejected_axiom_back():
    ontology = inline(SHED + "ClassAssertion(:Part :tack)")
    rejected = [
        axiom("SubClassOf(:Joist :Wood)"),
        axiom("ClassAssertion(:Metal :tack)"),
        axiom("SubClassOf(:Beam :Part)"),
    ]
    offered = {
        "SubClassOf(:Joist :Oak)": False,
        "SubClassOf(:Joist :Beam)": False,  # through the accepted axiom
        "SubClassOf(:Nail :Metal)": True,
        "ClassAssertion(:Nail :tack)": False,  # through the row above
        "SubClassOf(:Joist :Metal)": True,
        "SubClassOf(:Beam :Wood)": False,  # accepted in effect
    }
    decided = Decided([axiom("SubClassOf(:Beam :Oak)")], rejected, ())
    chosen = vet(ontology, [Candidate(1, axiom(text), list) for text in offered], 10, decided=decided)
    assert [c.axiom for c in chosen] == [axiom(text) for text, wanted in offered.items() if wanted]
    assert ontology.check("Joist SubClassOf Oak") == "new"


def test_decisions_about_a_new_term(cli, suggest):
    options = "--new-term", "damson tree pruning", "--top", 4, "-o", "review"
    first = texts(suggest(*options))
    report = outcome(cli, "--accept", 1, "--reject", 2)
    assert [row["text"] for row in report["recorded"]] == first[:2]
    assert not set(texts(suggest(*options))) & set(first[:2])
    report = outcome(cli)
    assert [len(export["left_out"]) for export in report["exports"]] == [0, 0, 0, 0]
    assert (
        list(owlembed.load("review/accepted.owl").names.labels.values()).count(["damson tree pruning"]) == 1
    )
    assert PLUM in texts(suggest())


def test_a_colleague_needs_only_the_ledger(cli, suggest):
    offer(ORCHARD, [PLUM], "mine")
    outcome(cli, "--reject", 1, folder="mine")
    write(Path(), "orchard.review/decisions.tsv", Path("mine/decisions.tsv").read_bytes())
    shutil.rmtree("mine")
    assert PLUM not in texts(suggest("-q", QUERY)) + texts(suggest())
    assert len(outcome(cli, folder="orchard.review")["rejected"]) == 1
