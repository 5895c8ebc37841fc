import io
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

import owlembed
from owlembed.cli.main import app
from tests.helpers import ORCHARD, ROOT, write
from tests.test_review_folder import shed


@pytest.mark.parametrize("command", ["train", "suggest", "normalize", "reason"])
@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.owl", "No such file"), ("table.owl", "not an ontology"), (".", "directory")],
)
def test_a_bad_file_is_one_line_and_no_output(cli, tmp_path, command, name, message):
    table = write(tmp_path, "table.owl", "name,parent\n")
    result = cli(command, name, "--json")
    assert (result.code, result.out) == (1, "")
    assert re.fullmatch(f"error: .*{message}.*\n", result.err)
    assert list(tmp_path.iterdir()) == [table]


def test_an_unknown_name_is_refused_before_any_training(cli, tmp_path):
    result = cli("suggest", ORCHARD, "--query", "'plum jamm'", "-o", "review")
    assert (result.code, result.err) == (1, "error: unknown class 'plum jamm'; did you mean 'plum jam'?\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        "train --dim 0",
        "train --method nope",
        "train --steps 10",
        "train --method elbe --ranker",
        "train --method elbe --recipe ranking",
        "train --method cate --models 2",
        "train --method elbe --no-enhance",
        "train --set nope=1",
        "train --set rate=fast",
        "train --set dim=1.5",
        "compare",
        "suggest --top 0",
        "suggest --kind nope",
        "suggest -q jam --new-term x",
        "evaluate",
        "evaluate --holdout 1.5",
        "evaluate --holdout 0",
        "evaluate --holdout 0.1 --model m",
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    command, *options = arguments.split()
    assert cli(command, ORCHARD, *options).code == 2


def test_the_prompt_answers_each_line_and_outlives_a_typing_error(cli, model_folder, monkeypatch, tmp_path):
    monkeypatch.setattr(
        sys, "stdin", io.StringIO("'plum jamm'\n\n'plum jam' SubClassOf ?\n'pear tart' SubClassOf ?\n")
    )
    result = cli("suggest", ORCHARD, "--model", model_folder, "-i", "--top", 1)
    assert (result.code, result.err) == (0, "error: unknown class 'plum jamm'; did you mean 'plum jam'?\n")
    assert re.findall(r"^ +1 .*SubClassOf (.*)", result.out, re.MULTILINE) == [
        "'stone fruit jam'",
        "'pome tart'",
    ]
    assert not list(tmp_path.iterdir())


def test_debug_shows_the_traceback(cli):
    with pytest.raises(Exception, match="No such file"):
        cli("reason", "absent.owl", "--debug")


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["normalize", ORCHARD], ["reason", ORCHARD, "--explain", "plum SubClassOf fruit"]],
)
def test_reading_and_reasoning_do_not_import_torch(arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "owlembed", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "typer" in run.stderr
    assert "torch" not in run.stderr


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search(r'(owlembed .*|")examples/orchard', p.read_text())],
    ids=lambda page: page.name,
)
def test_the_docs_examples_run(cli, model_folder, tmp_path, page):
    shutil.copytree(ORCHARD.parent, tmp_path / "examples")
    shutil.copytree(model_folder, tmp_path / "orchard.owlembed")
    text = page.read_text()
    for sheet in re.findall(r"```csv\n(.*?)```", text, re.DOTALL):
        write(tmp_path, "requests.csv", sheet)
    for line in re.findall(
        r"^owlembed (.*examples/orchard.*|review orchard\.review .*)$", text, re.MULTILINE
    ):
        result = cli(*shlex.split(line, comments=True))
        assert (result.code, bool(result.out)) == (0, True), line
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})


def test_output_can_be_a_pipe():
    command = [sys.executable, "-m", "owlembed", "reason", ORCHARD, "--pairs", "/dev/stdout"]
    assert "ORCH_0005\thttp://purl.obolibrary.org/obo/ORCH_0001\n" in subprocess.check_output(
        command, text=True
    )


def test_an_option_takes_the_values_that_follow_it(cli, model_folder):
    kinds = "--kind", "subclass", "definition"
    found = cli("suggest", ORCHARD, *kinds, "--model", model_folder, "--top", 99, "--json").json[
        "suggestions"
    ]
    assert {row["kind"] for row in found} == {"subclass", "definition"}
    report = cli("review", "orchard.review", "--accept", 1, 2, "--reject=3", 4, 5, "--json").json
    assert [len(report[state]) for state in ("accepted", "rejected")] == [2, 3]
    assert len(cli("review", "--reject", 6, "orchard.review", "--json").json["rejected"]) == 4
    for stray in ([7, "--reject", 8], ["--reject", 7, "--reason", "two", "words"]):
        assert cli("review", "orchard.review", *stray).code == 2


@pytest.mark.parametrize("command", [found.callback.__name__ for found in app.registered_commands])
def test_help_fits_80_columns_and_names_every_value(cli, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    text = cli(command, "-h").out
    assert "--json" in text or command == "mcp"
    assert max(map(len, text.splitlines())) <= 80
    assert not re.search(r"None|<\w+>", text)


def test_a_query_prints_few_weak_rows_unless_asked(cli, model_folder):
    def ranks(*more):
        out = cli("suggest", ORCHARD, "--model", model_folder, "-q", "'plum jam' SubClassOf ?", *more).out
        return len(re.findall(r"^ +\d+ +0\.\d+ ", out, re.MULTILINE))

    assert (ranks(), ranks("--top", 8)) == (3, 8)


def test_a_new_term_is_not_put_under_its_namesake(cli, model_folder):
    found = cli("suggest", ORCHARD, "--model", model_folder, "--new-term", "plum jam", "--json").json[
        "suggestions"
    ]
    assert [row["text"].count("'plum jam'") for row in found] == [1] * 20


def test_the_decisions_of_another_ontology_are_left_alone(cli, model_folder, tmp_path):
    shed()
    assert cli("review", "review", "--accept", 1).code == 0
    before = (tmp_path / "review" / "suggestions.owl").read_bytes()
    result = cli("suggest", ORCHARD, "--model", model_folder, "-o", "review")
    assert (result.code, "about another ontology" in result.err) == (1, True)
    assert (tmp_path / "review" / "suggestions.owl").read_bytes() == before


def test_a_whole_pattern_is_decided_at_once(cli, orchard, model):
    rows = owlembed.suggest(orchard, model, top=5).rows
    patterns = ["tarts", None, "tarts", "tarts", "jams"]
    owlembed.write_review([replace(r, pattern=p) for r, p in zip(rows, patterns, strict=True)], orchard, "r")
    assert cli("review", "r", "--unwanted", 4).code == 0
    report = cli("review", "r", "--reject", 1, 2, "--whole-pattern", "--json").json
    assert {entry["id"] for entry in report["rejected"]} == {row.id for row in rows[:3]}
    assert [row["id"] for row in report["pending"]] == [rows[4].id]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_docs_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], link


def test_each_new_term_that_is_given_is_placed(cli):
    found = cli(
        "suggest", ORCHARD, "--new-term", "fig jam", "--new-term", "fig tart", "--top", 1, "--json"
    ).json
    assert [(row["term"], row["rank"]) for row in found["suggestions"]] == [("fig jam", 1), ("fig tart", 1)]
    assert cli("suggest", ORCHARD, "--new-term", "fig jam", "fig tart", "--definition", "A jam.").code == 2
