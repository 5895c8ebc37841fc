"""Tables of decisions: under any name, in any encoding, with corrections, and from several reviewers."""

import csv
import io
from pathlib import Path
from tempfile import mkdtemp

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import owlembed
from owlembed.changes import axiom_id
from owlembed.review.history import gather
from tests.helpers import T, axiom, axioms, ofn, write
from tests.test_review_folder import ROWS, SHED, fill_sheet, offer, outcome, shed, sheet

FOLDER = Path("review")
WOOD = axiom_id(axiom("SubClassOf(:Beam :Wood)"))
LABELS = """ AnnotationAssertion(rdfs:label :Ash "salt and ash") AnnotationAssertion(rdfs:label :Alpha "α wood")
    AnnotationAssertion(rdfs:label :Beta "β wood") SubClassOf(:Ash :Wood) SubClassOf(:Alpha :Wood) SubClassOf(:Beta :Wood)"""


def edited(*changes):
    """The sheet's rows, the first of them with these cells."""
    rows = sheet(FOLDER)
    for row, cells in zip(rows, changes, strict=False):
        row |= cells
    return rows


def save(rows, name="suggestions.tsv", encoding="utf-8", delimiter="\t", folder=FOLDER):
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        book.active.append(["a cover sheet"])
        second = book.create_sheet()
        for cells in table:
            second.append(cells)
        book.save(folder / name)
        return folder / name
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(table)
    return write(folder, name, text.getvalue().encode(encoding, errors="replace"))


def from_page(who, when, decisions, name=None, folder=FOLDER):
    """A decision is a word, or a word and a correction."""
    rows = []
    for key, said in decisions.items():
        word, _, correction = said.partition(" ")
        rows.append(
            {
                "id": key,
                "decision": word,
                "correction": correction,
                "who": who,
                "when": f"2030-01-{when:02}T09:00:00Z",
            }
        )
    return save(rows, name or f"review-{who}-{when}.csv", delimiter=",", folder=folder)


@pytest.mark.parametrize(
    ("name", "encoding", "delimiter"),
    [
        ("Suggestions.csv", "utf-8-sig", ","),
        ("Copy of suggestions.csv", "cp1252", ";"),
        ("suggestions.txt", "utf-16", "\t"),
        ("accepted.CSV", "utf-8", ","),
        ("suggestions", "utf-8", "|"),
        ("suggestions.xlsx", "", ""),
        ("week 1.xlsx", "", ""),
    ],
)
def test_a_sheet_counts_however_it_was_saved_or_named(cli, name, encoding, delimiter):
    ids = shed()
    rows = edited({"decision": "yes", "reason": "déjà “vu”"}, {"decision": 0}, {"decision": "Unwanted"})
    save(rows, name, encoding, delimiter)
    report = outcome(cli)
    assert (report["accepted"], report["rejected"], report["pending"]) == ({ids[0]}, {ids[1]}, {ids[3]})
    assert [row["id"] for row in report["unwanted"]] == [ids[2]]
    assert report["recorded"][0]["reason"] == "déjà “vu”"
    shed()
    assert [path.name.endswith(name) for path in FOLDER.glob("earlier/*")] == [True]


def test_other_tables_in_the_folder_are_left_alone(cli):
    shed()
    others = [write(FOLDER, "notes.txt", "ask about oak"), write(FOLDER, "votes.csv", "id,decision\n7,aye\n")]
    others.append(write(FOLDER, "~$suggestions.xlsx", b"\x05locked"))
    assert outcome(cli)["recorded"] == []
    shed(ROWS[:2])
    assert all(path.exists() for path in others)


def test_a_format_that_cannot_be_read_is_named(cli):
    shed()
    write(FOLDER, "mine.ods", b"PK\x03\x04")
    assert "mine.ods is in a format that cannot be read" in outcome(cli, code=1)["problems"][0]


@pytest.mark.parametrize("reason", ["", "café"], ids=["ascii", "legacy"])
def test_ticks_that_were_lost_in_saving_are_not_taken_for_pending(cli, reason):
    ids = shed()
    rows = edited({"decision": "✓", "reason": reason}, {"decision": "✗"})
    save(rows, encoding="cp1252")
    assert "row 2: ? may be a ✓ or a ✗" in outcome(cli, code=1)["problems"][0]
    save(rows)
    report = outcome(cli)
    assert (report["accepted"], report["rejected"]) == ({ids[0]}, {ids[1]})


def test_a_question_mark_among_words_is_pending(cli):
    ids = shed()
    fill_sheet({ids[0]: "yes", ids[1]: "?"})
    assert outcome(cli)["pending"] == set(ids[1:])


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("last", [1, 3])
def test_two_stray_quotes_swallow_no_rows(cli, delimiter, last):
    ids = shed()
    rows = edited(*[{"decision": "no"}] * 4)
    rows[0]["reason"], rows[last]["reason"] = "OPEN", "CLOSE"
    path = save(rows, delimiter=delimiter)
    path.write_text(path.read_text().replace("OPEN", '"too broad').replace("CLOSE", 'see 5"'))
    report = outcome(cli, code=1)
    assert "line 2 has a stray quote" in report["problems"][0]
    assert report["pending"] == set(ids)


def test_a_reason_beside_no_decision_is_kept(cli):
    ids = shed()
    save(edited({"decision": "unsure", "reason": "ask the joiner"}, {"reason": "which\nbeam?"}))
    outcome(cli)
    shed()
    pending = json_rows(cli, "pending")
    assert [[remark["reason"] for remark in pending[key]["remarks"]] for key in ids[:3]] == [
        ["ask the joiner"],
        ["which beam?"],
        [],
    ]


def json_rows(cli, state):
    return {row["id"]: row for row in cli("review", "review", "--json").json[state]}


def test_a_very_long_reason_is_stored_and_read_back():
    shed()
    owlembed.open_review("review").reject(1, reason="x" * 140_000)
    assert len(owlembed.open_review("review").rejected[0].reason) == 140_000


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ({"axiom": f"SubClassOf(<{T}Beam> <{T}Wood>)"}, ":Beam :Wood"),
        ({"text": "Beam SubClassOf Wood"}, ":Beam :Wood"),
        ({"text": "α wood' SubClassOf Oak"}, ":Alpha :Oak"),  # Excel has taken the first apostrophe
        ({"object": "wood"}, ":Beam :Wood"),
        ({"object": "salt and ash"}, ":Beam :Ash"),
        ({"object": "in some Roof"}, ":Beam ObjectSomeValuesFrom(:in :Roof)"),
        ({"subject": "Joist"}, ":Joist :Oak"),
        ({"subject": "Joist", "object": "Wood", "text": "Joist SubClassOf Wood"}, ":Joist :Wood"),
        ({"correction": "Beam SubClassOf Wood", "decision": ""}, ":Beam :Wood"),
        ({"correction": "'salt and ash'", "decision": "correct"}, ":Beam :Ash"),
        ({"correction": "Wood", "decision": "no"}, ":Beam :Wood"),
    ],
)
def test_a_correction_in_the_sheet_is_a_correction(cli, cells, meant):
    ids = shed(ROWS[:3], LABELS)
    save(edited({"decision": "yes"} | cells))
    report = outcome(cli)
    assert owlembed.load("review/accepted.owl").axioms == axioms(f"SubClassOf({meant})")
    assert report["rejected"] == {ids[0]}
    assert outcome(cli)["recorded"] == []


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"object": "Wod"}, "unknown class Wod; did you mean Wood"),
        ({"object": "Wood", "text": "Beam SubClassOf Roof"}, "its edited cells disagree"),
        ({"decision": "correct"}, "needs a correction"),
        ({"id": "ax000000000000", "axiom": ""}, "is the id of no row"),
    ],
)
def test_a_correction_in_doubt_accepts_nothing(cli, cells, message):
    ids = shed()
    save(edited({"decision": "yes"} | cells))
    report = outcome(cli, code=1)
    assert message in report["problems"][0]
    assert report["pending"] == set(ids)


def test_a_column_that_was_sorted_alone_corrects_nothing(cli):
    ids = shed()
    rows = edited(*[{"decision": "yes"}] * 4)
    for row, text in zip(rows, sorted(row["object"] for row in rows), strict=True):
        row["object"] = text
    save(rows)
    report = outcome(cli, code=1)
    assert "was one column sorted alone" in report["problems"][0]
    assert report["pending"] == set(ids)


@pytest.mark.parametrize(
    ("respell", "parent"),
    [
        (lambda cell: cell.replace("α", "?"), "Alpha"),
        (lambda cell: cell.encode().decode("cp1252"), "Alpha"),
        (lambda cell: cell.replace("α", "β"), "Beta"),
    ],
    ids=["lost", "misread", "edited"],
)
def test_what_an_encoding_does_to_a_label_is_no_correction(cli, respell, parent):
    shed(["Beam SubClassOf 'α wood'"], LABELS)
    (row,) = sheet(FOLDER)
    save([row | {"decision": "yes", "object": respell(row["object"]), "text": respell(row["text"])}])
    assert outcome(cli)["accepted"] == {axiom_id(axiom(f"SubClassOf(:Beam :{parent})"))}


def test_a_label_that_became_a_number_is_no_correction(cli):
    (key,) = shed(
        ["Beam SubClassOf '007'"],
        ' AnnotationAssertion(rdfs:label :Oak "007") AnnotationAssertion(rdfs:label :Wood "7")',
    )
    save(edited({"decision": "yes", "object": 7}), "suggestions.xlsx")
    assert outcome(cli)["accepted"] == {key}


def test_a_correction_goes_when_its_row_is_decided_otherwise(cli):
    ids = shed()
    original = sheet(FOLDER)[0]
    for cells, accepted in [
        ({"correction": "Wood"}, WOOD),
        ({"correction": "Roof"}, axiom_id(axiom("SubClassOf(:Beam :Roof)"))),
        ({"decision": "yes"}, ids[0]),
    ]:
        save([original | cells])
        assert outcome(cli)["accepted"] == {accepted}
    assert outcome(cli, "--correct", 1, "Wood")["accepted"] == {WOOD}
    assert outcome(cli, "--reopen", 1)["accepted"] == set()


def test_a_correction_outlasts_the_name_that_it_used(cli):
    shed(more=' AnnotationAssertion(rdfs:label :Wood "timber")')
    save(edited({"correction": "timber"}))
    outcome(cli)
    write(Path(), "shed.ofn", ofn(SHED))
    assert outcome(cli)["accepted"] == {WOOD}


def test_neither_unwanted_nor_too_general_is_taken_for_false(cli):
    rows = ["Beam SubClassOf Wood", "Joist SubClassOf Wood", "Nail SubClassOf Wood", "Roof SubClassOf Wood"]
    shed(rows)
    options = "--unwanted", 1, "--correct", 2, "Oak", "--correct", 3, "Nail SubClassOf Metal", "--reject", 4
    assert outcome(cli, *options)["notes"] == []
    decided = gather(owlembed.load("shed.ofn"), ["review"])
    assert set(decided.accepted) == axioms("SubClassOf(:Joist :Oak) SubClassOf(:Nail :Metal)")
    assert set(decided.rejected) == axioms("SubClassOf(:Nail :Wood) SubClassOf(:Roof :Wood)")
    assert (len(decided.withheld), len(decided.declined)) == (6, 4)
    assert cli("review", "review", "--correct", 1).code == 2


def test_reviewers_merge_and_their_disagreements_are_conflicts(cli, tmp_path):
    ids = shed()
    from_page("one", 1, {ids[0]: "accept", ids[1]: "accept", ids[2]: "accept"})
    sent = from_page(
        "two", 1, {ids[0]: "accept", ids[1]: "unwanted", ids[3]: "reject"}, folder=tmp_path / "mail"
    )
    report = outcome(cli, sent, code=1)
    assert (report["accepted"], report["conflicts"], report["rejected"]) == (
        {ids[0], ids[2]},
        {ids[1]},
        {ids[3]},
    )
    assert {row["who"] for row in report["recorded"]} == {"one", "two"}

    from_page("one", 2, {ids[0]: "reject", ids[1]: "unwanted", ids[2]: "pending"})
    for _ in range(2):
        report = outcome(cli, code=1)
        assert (report["conflicts"], report["pending"]) == ({ids[0]}, {ids[2]})
    (FOLDER / "review-one-2.csv").unlink()
    assert outcome(cli, code=1)["recorded"] == []  # the older save does not come back


def test_two_corrections_of_one_row_conflict(cli):
    key = shed()[0]
    from_page("one", 1, {key: "correct Wood"})
    from_page("two", 1, {key: "correct Roof"})
    report = outcome(cli, code=1)
    assert (report["conflicts"], report["rejected"]) == ({WOOD}, {key})
    from_page("two", 2, {key: "correct Wood"})
    assert outcome(cli)["accepted"] == {WOOD}


def test_files_of_one_name_from_two_places_are_two_reviewers(cli, tmp_path):
    key = shed()[0]
    sent = [save([{"id": key, "decision": word}], folder=tmp_path / word) for word in ("yes", "no")]
    assert outcome(cli, *sent, code=1)["conflicts"] == {key}


def test_a_file_for_an_earlier_list_counts_for_its_rows(cli):
    ids = shed()
    later = offer("shed.ofn", ["Roof SubClassOf Wood"])
    from_page("one", 1, {ids[0]: "correct Wood", ids[1]: "reject"})
    report = outcome(cli)
    assert (report["accepted"], report["rejected"], report["pending"]) == ({WOOD}, set(ids[:2]), set(later))


SAVES = st.tuples(
    st.sampled_from(["one", "two", "three"]),
    st.sampled_from(["accept", "reject", "unwanted", "pending"]),
    st.booleans(),
)


@settings(max_examples=40)
@given(st.lists(SAVES, max_size=7))
@example(
    [("one", "accept", True), ("two", "accept", True), ("one", "pending", True), ("two", "pending", True)]
)
def test_a_row_stands_as_its_reviewers_last_said_whenever_it_is_collected(saves):
    ontology, folder = owlembed.load(write(Path(), "shed.ofn", ofn(SHED))), Path(mkdtemp(dir="."))
    (key,) = offer(ontology.path, ROWS[:1], folder)
    for day, (who, word, collect) in enumerate(saves, 1):
        from_page(who, day, {key: word}, folder=folder)
        if collect:
            owlembed.open_review(folder, ontology)
    words = set({who: word for who, word, _ in saves}.values()) - {"pending"}
    expected = "conflict" if len(words) > 1 else next(iter(words), "pending")
    review = owlembed.open_review(folder, ontology)
    assert review.state(key).startswith(expected)
    assert review.collect() == []
