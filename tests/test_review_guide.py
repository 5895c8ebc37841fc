"""The curator's guide and the example loop run as they are written."""

import csv
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import owlembed
from owlembed.support.cells import table_text
from tests.editing import changed_lines
from tests.helpers import ORCHARD, ROOT, write

GUIDE = (ROOT / "docs" / "curating.md").read_text()


def blocks(language, text=GUIDE):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def shell(cli, model_folder, monkeypatch):
    """Runs the commands of a page, and gives the output of each. The model is trained already."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "curator")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "curator@example.org")

    def run(text):
        outputs = []
        for line in "".join(blocks("sh", text)).splitlines():
            program, *arguments = shlex.split(line)
            if program == "cd":
                monkeypatch.chdir(*arguments)
            elif program == "owlembed":
                if not Path("orchard-edit.owlembed").exists():
                    shutil.copytree(model_folder, "orchard-edit.owlembed")
                result = cli(*arguments)
                assert result.code == 0, result.err
                outputs.append(result.out)
            else:
                subprocess.run([program, *arguments], check=True, capture_output=True)
        return outputs

    return run


@pytest.mark.usefixtures("java")
def test_the_guide_leads_through_all_four_jobs(shell, tmp_path):
    write(tmp_path, "examples/orchard.obo", ORCHARD.read_bytes())
    start, gaps, applying, new_terms, checking, again, _ = GUIDE.split("\n## ")
    source = tmp_path / "orchard-demo" / "orchard-edit.obo"

    assert "coherent together under OWL 2 DL" in shell(start + gaps)[-1]
    assert source.read_bytes() == ORCHARD.read_bytes()

    shell(applying)
    assert changed_lines(ORCHARD.read_text(), source.read_text()) == [
        "- is_a: ORCH:0042 ! fruit tart",
        "+ is_a: ORCH:0163 ! pome tart",
        "+ relationship: made_from ORCH:0185 ! quince",
    ]
    committed = subprocess.run(
        ["git", "ls-files", "orchard-edit.review"], capture_output=True, text=True
    ).stdout
    assert {Path(name).name for name in committed.split()} == {
        "decisions.tsv",
        ".gitattributes",
        ".gitignore",
    }

    write(source.parent, "requests.csv", *blocks("csv"))
    shell(new_terms)
    assert (
        'name: pomelo tart\ndef: "A tart that is made from pomelos." [https://example.org/requests/2]'
        in source.read_text()
    )

    before = source.read_text()
    assert "'pomelo tart' SubClassOf 'citrus fruit tart'" in shell(checking)[0]
    assert changed_lines(before, source.read_text())

    (listed,) = shell(again)
    assert "'lime harvesting' SubClassOf" in listed
    assert not re.search(
        "'(walnut oil|sage leaf|pear tart)' SubClassOf '(nut oil|culinary herb leaf|pome tart)'", listed
    )


def test_the_example_of_apply_gives_its_diff(shell):
    shutil.copytree(ORCHARD.parent, "examples")
    page = (ROOT / "docs" / "apply.md").read_text()
    example = page.partition("\n## ")[0]
    assert blocks("diff", example)[0] in shell(example)[-1]
    exec(blocks("python", page)[0], names := {})
    assert blocks("diff", example)[0] in names["applied"].diff


def test_twenty_requests_become_twenty_terms_in_three_commands(cli, model_folder, orchard):
    source = Path(shutil.copy(ORCHARD, "orchard-edit.obo"))
    shutil.copytree(model_folder, "orchard-edit.owlembed")
    fruits = "lemon lime orange apricot cherry peach plum apple pear quince".split()
    labels = [f"{kind} {fruit} jam" for fruit in fruits for kind in ("spiced", "sugar-free")]
    write(
        Path(),
        "requests.tsv",
        table_text([["label", "definition"], *([text, f"A {text}."] for text in labels)]),
    )

    rows = cli("suggest", source, "--new-terms", "requests.tsv", "-o", "requests", "--json").json[
        "suggestions"
    ]
    best = {row["id"] for row in rows if row["rank"] == 1}
    with Path("requests/suggestions.tsv").open(newline="", encoding="utf-8-sig") as file:
        sheet = [
            row | {"decision": "yes" if row["id"] in best else ""}
            for row in csv.DictReader(file, dialect="excel-tab")
        ]
    write(Path("requests"), "suggestions.tsv", table_text([list(sheet[0]), *(row.values() for row in sheet)]))
    assert len(cli("review", "requests", "--json").json["accepted"]) == 20
    created = cli("apply", "requests", "--json").json["created"]

    edited = owlembed.load(source)
    assert sorted(term["label"] for term in created) == sorted(labels)
    assert edited.own_classes - orchard.own_classes == {term["iri"] for term in created}
    assert all(edited.names.definitions[term["iri"]] == [f"A {term['label']}."] for term in created)
    assert len(edited.axioms - orchard.axioms) == 20
    assert all(line[0] == "+" for line in changed_lines(ORCHARD.read_text(), source.read_text()))


def test_the_example_loop(tmp_path, capsys):
    names = runpy.run_path(str(ROOT / "examples" / "review-loop.py"))
    shown = re.findall(r"(?:accepted|rejected) (.*)", capsys.readouterr().out)
    assert len(set(shown)) == len(shown) == 15
    assert {entry.axiom for entry in names["review"].accepted} == names["wanted"]
    assert not list(tmp_path.iterdir())
