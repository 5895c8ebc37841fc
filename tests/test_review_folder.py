import csv
import gzip
import json
import shutil
from pathlib import Path

import pytest

import owlembed
from owlembed.changes import Basis, Change, Reason
from owlembed.logic.terms import functional, literal
from owlembed.review.manifest import ID, RANK, SCORE, SOURCE, STATUS
from tests.helpers import ORCHARD, T, axioms, ofn, write

COMMENT = "http://www.w3.org/2000/01/rdf-schema#comment"
BODY = """SubClassOf(:A :B) SubClassOf(:C :B) SubClassOf(:D ObjectSomeValuesFrom(:r :A))
    AnnotationAssertion(rdfs:label :A "alder") AnnotationAssertion(rdfs:label :Unused "far away")"""


def annotations(oracle, folder):
    found = {}
    for axiom, prop, value in oracle.ask("annotations", folder / "suggestions.owl"):
        found.setdefault(functional(*axioms(axiom)), {})[prop] = value
    return found


def sheet(folder):
    with (folder / "suggestions.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab"))


SHED = """DisjointClasses(:Wood :Metal) SubClassOf(:Oak :Wood) SubClassOf(:Beam :Part) SubClassOf(:Joist :Part)
    SubClassOf(:Nail :Part) SubClassOf(:Part ObjectSomeValuesFrom(:in :Shed)) SubClassOf(:Roof :Part)"""
ROWS = [
    "Beam SubClassOf Oak",
    "Joist SubClassOf Beam",
    "Nail SubClassOf Metal",
    "Beam SubClassOf in some Roof",
]


def offer(source, texts, folder="review"):
    """A review folder with these rows, and their ids."""
    ontology = owlembed.load(source)
    rows = [
        owlembed.Suggestion(
            rank, 0.5, Change.add(ontology.parse_axiom(text)), text, (Reason(Basis.NOTE, "a reason"),)
        )
        for rank, text in enumerate(texts, 1)
    ]
    owlembed.write_review(owlembed.Suggestions(rows), ontology, folder)
    return [row.id for row in rows]


def shed(texts=ROWS, more=""):
    return offer(write(Path(), "shed.ofn", ofn(SHED + more)), texts)


def fill_sheet(decisions, folder="review"):
    path = Path(folder, "suggestions.tsv")
    rows = [line.split("\t") for line in path.read_text().split("\n")]
    path.write_text(
        "\n".join(
            "\t".join([*r[:2], decisions[r[1]], *r[3:]] if r[1:] and r[1] in decisions else r) for r in rows
        )
    )


def set_status(key, word, folder="review"):
    """With no word, the axiom is deleted."""
    path = Path(folder, "suggestions.owl")
    lines = path.read_text().splitlines(keepends=True)
    path.write_text(
        "".join(
            line if key not in line else line.replace('"pending"', f'"{word}"') if word else ""
            for line in lines
        )
    )


def outcome(cli, *options, folder="review", code=0):
    """The report of `review`, with the set of ids in each state."""
    result = cli("review", folder, "--json", *options)
    assert result.code == code, result.err
    report = json.loads(result.out)
    states = ("accepted", "rejected", "pending", "conflicts")
    return report | {state: {row["id"] for row in report[state]} for state in states}


@pytest.mark.parametrize(
    "options",
    [
        ["--kind", "subclass", "--kind", "relation", "--kind", "definition"],
        ["-q", "jam and made_from some pome", "--weak"],
        ["--new-term", "fig jam", "--definition", "A fruit jam that is made from figs."],
    ],
    ids=["whole", "expression", "new-term"],
)
def test_owlapi_finds_every_suggestion_with_its_annotations(
    cli, oracle, orchard, model_folder, tmp_path, options
):
    rows = cli(
        "suggest", ORCHARD, "--model", model_folder, "--top", 30, "-o", "review", "--json", *options
    ).json["suggestions"]
    folder = tmp_path / "review"
    found = annotations(oracle, folder)
    strong = [row for row in rows if "--weak" in options or not row["weak"]]
    assert len(found) == len(strong) > 0
    for row in strong:
        values = found[row["axiom"]]
        assert float(values.pop(SCORE)) == row["score"]
        assert values == {
            ID: row["id"],
            RANK: str(row["rank"]),
            STATUS: "pending",
            SOURCE: "owlembed",
            COMMENT: row["evidence"],
        }
    assert len(oracle.ask("closure", folder / "suggestions.owl")) == len(orchard.axioms) + len(strong)
    labels = dict(oracle.ask("labels", folder / "suggestions.owl"))
    assert {iri for row in strong for iri in row["axiom"].replace(">", "<").split("<")[1::2]} | {
        ID,
        STATUS,
    } <= labels.keys()
    assert [(r["rank"], r["id"], r["decision"], r["text"]) for r in sheet(folder)] == [
        (str(r["rank"]), r["id"], "", r["text"]) for r in rows
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("my files/a&b#1.owl", ofn(BODY)),
        ("anonymous.owl", ofn(BODY, "")),
        ("packed.owl.gz", gzip.compress(ofn(BODY).encode())),
        ("importer.owl", ofn("Import(<urn:base>)")),
    ],
    ids=["odd-path", "no-iri", "gzip", "imports"],
)
def test_the_folder_opens_in_context_after_a_move(cli, oracle, tmp_path, name, content):
    write(tmp_path, "before/base.owl", ofn(BODY, "<urn:base>"))
    source = write(tmp_path / "before", name, content)
    ids = offer(source, ["alder SubClassOf C", "D SubClassOf B"], "before/review")
    opened = shutil.move(tmp_path / "before", tmp_path / "after") / "review" / "suggestions.owl"
    assert len(oracle.ask("closure", opened)) == 3 + len(ids)
    assert [T + "Unused", "far away"] in oracle.ask("labels", opened)
    assert outcome(cli, "--accept", 1, folder=opened.parent)["accepted"] == {ids[0]}


def test_labels_stay_text(cli, oracle, tmp_path):
    texts = {":A": '=1+1 "q" \\', ":B": "[red]x[/blue] <b>&amp;", ":C": "tab\there\nline \x1b[31m 樹"}
    labels = " ".join(
        f"AnnotationAssertion(rdfs:label {n} {functional(literal(t))})" for n, t in texts.items()
    )
    source = write(tmp_path, "in.owl", ofn("SubClassOf(:A :D) SubClassOf(:B :D) SubClassOf(:C :D)" + labels))
    offer(source, [f"SubClassOf(<{T}{sub}> <{T}{sup}>)" for sub, sup in ("AB", "CB", "AC")])
    result = cli("review", "review")
    assert result.code == 0
    assert "\x1b" not in result.out
    rows = sheet(tmp_path / "review")
    assert {row[key] for row in rows for key in ("subject", "object")} == {
        "'" + texts[":A"],
        texts[":B"],
        "tab here line [31m 樹",
    }
    assert len(annotations(oracle, tmp_path / "review")) == len(rows)
    assert [T + "A", texts[":A"]] in oracle.ask("labels", tmp_path / "review" / "suggestions.owl")

    who, reason = texts[":A"], "=" + texts[":C"] + texts[":B"]
    result = cli(
        "review", "review", "--accept", *(row["id"] for row in rows), "--who", who, "--reason", reason
    )
    assert "[red]x[/blue] <b>&amp;' " in result.out.replace("\n", " ")
    assert "\x1b" not in result.out
    accepted = owlembed.open_review("review").accepted
    assert {(e.who, e.reason) for e in accepted} == {(who, "=tab here line [31m 樹" + texts[":B"])}
    assert [e.text for e in accepted] == [row["text"] for row in rows]
    assert len(oracle.ask("axioms", tmp_path / "review" / "accepted.owl")) == len(rows)
    for name, headers in (("decisions.tsv", 1), ("accepted.robot.tsv", 2)):
        table = list(csv.reader((tmp_path / "review" / name).read_text().splitlines(), dialect="excel-tab"))
        assert len(table) == len(rows) + headers
        assert {len(line) for line in table} == {len(table[0])}
        assert not any(cell.startswith("=") for line in table for cell in line)


@pytest.mark.parametrize("name", ["suggestions.tsv", "suggestions.owl"])
def test_a_new_list_first_collects_the_old_ones_decisions(cli, tmp_path, name):
    ids = shed()
    fill_sheet({ids[0]: "yes"}) if name.endswith("tsv") else set_status(ids[0], "accepted")
    edited = (tmp_path / "review" / name).read_bytes()
    shed()
    assert [row["id"] for row in sheet(tmp_path / "review")] == ids[1:]
    assert [path.read_bytes() for path in tmp_path.glob("review/earlier/*")] == [edited]
    assert owlembed.load("review/accepted.owl").axioms == axioms("SubClassOf(:Beam :Oak)")
    assert outcome(cli)["accepted"] == {ids[0]}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda key: fill_sheet({key: "nope?"}), "is not a decision"),
        (lambda key: (fill_sheet({key: "y"}), set_status(key, "rejected")), "conflicting decisions"),
        (lambda key: write(Path(), "review/suggestions.owl", "Ontology(<urn:x>"), "cut short"),
        (lambda key: write(Path(), "review/suggestions.xlsx", b"PK\x03\x04"), "not a whole Excel workbook"),
        (lambda key: write(Path(), "review/decisions.tsv", "accepted\n"), "decisions.tsv, line 1"),
        (lambda key: write(Path(), "review/review.json", '{"format": "owlembed-review",'), "is damaged"),
    ],
    ids=["word", "conflict", "owl", "workbook", "ledger", "manifest"],
)
def test_a_folder_with_unsettled_decisions_is_not_rewritten(cli, tmp_path, edit, message):
    edit(shed()[0])
    before = {path: path.read_bytes() for path in tmp_path.glob("review/sugg*")}
    result = cli("suggest", "shed.ofn", "-o", "review")
    assert result.code == 1
    assert message in result.err
    assert {path: path.read_bytes() for path in before} == before


def test_a_source_that_has_moved_alone_is_asked_for(cli, tmp_path):
    ids = shed()
    (tmp_path / "shed.ofn").rename("barn.ofn")
    assert "no longer at shed.ofn; name it with --source" in cli("review", "review").err
    assert outcome(cli, "--source", "barn.ofn")["pending"] == set(ids)


@pytest.mark.parametrize("option", [["--catalog", "elsewhere/map.xml"], ["--ignore-imports"]])
def test_review_finds_imports_as_suggest_did(cli, tmp_path, option):
    write(tmp_path, "elsewhere/base.ofn", ofn("SubClassOf(:B :E)", "<urn:base>"))
    write(tmp_path, "elsewhere/map.xml", '<catalog><uri name="urn:base" uri="base.ofn"/></catalog>')
    source = write(tmp_path, "in.ofn", ofn("Import(<urn:base>)" + BODY))
    rows = cli("suggest", source, "-o", "review", "--json", *option).json["suggestions"]
    assert outcome(cli)["pending"] == {row["id"] for row in rows}


def test_a_projects_own_catalog_is_not_overwritten(cli, tmp_path):
    catalog = write(tmp_path, "catalog-v001.xml", "<catalog/>")
    assert "was not written by owlembed" in cli("suggest", ORCHARD, "-o", ".").err
    assert list(tmp_path.iterdir()) == [catalog]
