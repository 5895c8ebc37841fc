"""`owlembed check`: exit codes, output, and the way through a review folder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import html
from markdown_it import MarkdownIt

import owlembed
from owlembed.checking.markdown import Section, comment, escaped
from tests.helpers import ROOT, T, axioms, ofn, write

BASE = """
SubClassOf(:Sloop :Boat)
SubClassOf(:Boat :Vessel)
SubClassOf(:Keel :Part)
DisjointClasses(:Vessel :Part)
AnnotationAssertion(:excluded_subClassOf :Raft :Boat)
AnnotationAssertion(obo:IAO_0100001 :Yacht :Sloop)
"""


@pytest.fixture
def check(cli, tmp_path):
    def run(more, *options):
        base = write(tmp_path, "base.ofn", ofn(BASE))
        edit = tmp_path / "edit.ofn" if more is None else write(tmp_path, "edit.ofn", ofn(BASE + more))
        return cli("check", edit, "--base", base, "--logic-only", *options)

    return run


@pytest.mark.parametrize(
    ("more", "plain", "strict"),
    [
        ("", 0, 0),
        ("SubClassOf(:Sloop :Vessel)", 0, 0),
        ("SubClassOf(:Raft :Boat)", 0, 1),
        ("SubClassOf(:Sloop :Keel)", 1, 1),
    ],
)
def test_exit_codes(check, more, plain, strict):
    assert (check(more).code, check(more, "--strict").code, check(more, "--markdown").code) == (
        plain,
        strict,
        plain,
    )


def test_json(check):
    result = check("SubClassOf(:Sloop :Keel) SubClassOf(:Fin :Keel)", "--json")
    report = json.loads(result.out)
    (finding,) = report["findings"]
    assert finding.keys() >= {"id", "kind", "severity", "terms", "axiom", "text", "evidence", "score"}
    assert (finding["kind"], finding["severity"], finding["terms"]) == (
        "unsatisfiable",
        "error",
        [T + "Sloop"],
    )
    assert finding["axiom"] == f"SubClassOf(<{T}Sloop> <{T}Keel>)"
    assert [row["text"] for row in report["gained"]] == ["Fin SubClassOf Keel"]
    assert check("", "--json", "--markdown").code == 2


def test_rejected_findings_are_not_raised_again(check):
    assert (
        check(
            "SubClassOf(:Sloop :Vessel)\nSubClassOf(:Racer :Yacht)\nSubClassOf(:Part :Keel)\nSubClassOf(:Raft :Sloop)",
            "-o",
            "edit.review",
        ).code
        == 1
    )
    review = owlembed.open_review("edit.review")
    assert [finding.fault for finding in review.pending] == [
        "equivalence",
        "obsolete",
        "doubtful",
        "redundant",
    ]
    review.reject(*review.pending)
    again = check(None, "--json", "--strict").json
    assert (again["findings"], again["silenced"]) == ([], 4)
    assert check(None, "--no-nearby").code == 1


def test_accepted_remedies_are_applied(check, cli, tmp_path):
    assert check("SubClassOf(:Sloop :Vessel)\nSubClassOf(:Racer :Yacht)", "-o", "edit.review").code == 1
    review = owlembed.open_review("edit.review")
    review.accept(*review.pending)
    assert check(None).code == 1
    assert cli("apply", "edit.review").code == 0
    assert owlembed.load(tmp_path / "edit.ofn").axioms == axioms(BASE + "SubClassOf(:Racer :Sloop)")
    assert check(None, "--json").json["findings"] == []


def test_the_logical_part_does_without_torch(tmp_path):
    base, edit = (
        write(tmp_path, "base.ofn", ofn(BASE)),
        write(tmp_path, "edit.ofn", ofn(BASE + "SubClassOf(:Fin :Keel)")),
    )
    program = "import sys; sys.modules['torch'] = None; from owlembed.cli.main import main; main()"
    command = [sys.executable, "-c", program, "check", edit, "--base", base, "-o", "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "1 subsumption gained and 0 lost; only the logic was checked" in done.stdout


@pytest.mark.parametrize(
    "text",
    ["</details><img src=x>", "**a** _b_ `c` ~~d~~ $e$", "[a](http://example.org) ![b](c) www.example.org", "@team #12 GH-3 :smile:", "1. a", "- a", "# a", "a &amp; b \\ | c", "> a"],
)  # fmt: skip
def test_labels_stay_text_in_markdown(text):
    page = html.fromstring(MarkdownIt().enable("strikethrough").render(f"- {escaped(text)}"))
    assert [element.tag for element in page.iter()] == ["ul", "li"]
    assert page.text_content().strip().replace("\u2060", "") == text
    assert not any(link in page.text_content() for link in ("@team", "#12", "GH-3", ":smile:", "://", "www."))


def test_a_comment_fits_and_keeps_something_of_each_list():
    items = [[escaped(f"größe {number} " * 200), *["detail"] * 100] for number in range(3000)]
    text = comment("title", "summary", [Section(title, items) for title in "ABCDE"])
    assert 50_000 < len(text.encode()) < 65_536
    assert text.count("- größe 0 ") == text.count("more do not fit here") == 5
    assert text.count("<details>") == text.count("</details>") > 0


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_example_workflow_is_valid():
    done = subprocess.run(
        ["actionlint", ROOT / "examples" / "ci" / "check.yml"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_example_makefile_runs_check(tmp_path):
    edit = write(tmp_path, "edit.ofn", ofn(BASE))
    command = [
        "make",
        "-n",
        "-f",
        ROOT / "examples" / "ci" / "check.Makefile",
        "check_edit",
        f"SRC={Path(edit).name}",
    ]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert 'owlembed check edit.ofn --base "git:$(git merge-base origin/HEAD HEAD)"' in printed
