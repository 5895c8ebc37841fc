import csv
import gzip
import shutil

import pytest

import owlembed
from owlembed.logic.terms import functional, literal
from owlembed.review.folder import ID, RANK, SCORE, SOURCE, STATUS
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


@pytest.mark.parametrize(
    "options",
    [
        ["--kind", "subclass", "--kind", "relation", "--kind", "definition"],
        ["-q", "jam and made_from some pome"],
        ["--new-term", "fig jam"],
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
    assert len(found) == len(rows) > 5
    for row in rows:
        values = found[row["axiom"]]
        assert float(values.pop(SCORE)) == row["score"]
        assert values == {
            ID: row["id"],
            RANK: str(row["rank"]),
            STATUS: "pending",
            SOURCE: "owlembed",
            COMMENT: row["evidence"],
        }
    assert len(oracle.ask("closure", folder / "suggestions.owl")) == len(orchard.axioms) + len(rows)
    labels = dict(oracle.ask("labels", folder / "suggestions.owl"))
    assert {iri for row in rows for iri in row["axiom"].replace(">", "<").split("<")[1::2]} | {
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
    rows = cli("suggest", source, "-o", "before/review", "--json").json["suggestions"]
    opened = shutil.move(tmp_path / "before", tmp_path / "after") / "review" / "suggestions.owl"
    assert len(oracle.ask("closure", opened)) == 3 + len(rows) > 3
    assert [T + "Unused", "far away"] in oracle.ask("labels", opened)


def test_labels_stay_text(cli, oracle, tmp_path):
    texts = {":A": '=1+1 "q" \\', ":B": "[red]x[/blue] <b>&amp;", ":C": "tab\there\nline \x1b[31m 樹"}
    labels = " ".join(
        f"AnnotationAssertion(rdfs:label {n} {functional(literal(t))})" for n, t in texts.items()
    )
    source = write(tmp_path, "in.owl", ofn("SubClassOf(:A :D) SubClassOf(:B :D) SubClassOf(:C :D)" + labels))
    result = cli("suggest", source, "-o", "review")
    assert "[red]x[/blue]" in result.out
    assert "\x1b" not in result.out
    rows = sheet(tmp_path / "review")
    assert {row[key] for row in rows for key in ("subject", "object")} == {
        "'" + texts[":A"],
        texts[":B"],
        "tab here line [31m 樹",
    }
    assert len(annotations(oracle, tmp_path / "review")) == len(rows)
    assert [T + "A", texts[":A"]] in oracle.ask("labels", tmp_path / "review" / "suggestions.owl")


@pytest.mark.parametrize("name", ["suggestions.tsv", "suggestions.owl"])
def test_an_edited_folder_is_not_overwritten(orchard, model, tmp_path, name):
    found = owlembed.suggest(orchard, model, top=3)
    for _ in range(2):
        owlembed.write_review(found, orchard, "review")
    edited = tmp_path / "review" / name
    edited.write_text(text := edited.read_text().replace("pending", "accepted").replace("\t\t", "\taccept\t"))
    with pytest.raises(owlembed.OwlembedError, match="may hold decisions"):
        owlembed.write_review(found, orchard, "review")
    assert edited.read_text() == text


def test_a_projects_own_catalog_is_not_overwritten(cli, tmp_path):
    catalog = write(tmp_path, "catalog-v001.xml", "<catalog/>")
    assert "was not written by owlembed" in cli("suggest", ORCHARD, "-o", ".").err
    assert list(tmp_path.iterdir()) == [catalog]
