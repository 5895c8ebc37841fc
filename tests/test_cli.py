import io
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ORCHARD, ROOT, write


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
    "page", [p for p in PAGES if "examples/orchard" in p.read_text()], ids=lambda page: page.name
)
def test_the_docs_examples_run(cli, model_folder, tmp_path, page):
    shutil.copytree(ORCHARD.parent, tmp_path / "examples")
    shutil.copytree(model_folder, tmp_path / "orchard.owlembed")
    text = page.read_text()
    for line in re.findall(r"^owlembed (.*examples/orchard.*)$", text, re.MULTILINE):
        result = cli(*shlex.split(line, comments=True))
        assert (result.code, bool(result.out)) == (0, True), line
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})


def test_output_can_be_a_pipe():
    command = [sys.executable, "-m", "owlembed", "reason", ORCHARD, "--pairs", "/dev/stdout"]
    assert "ORCH_0005\thttp://example.org/orchard/ORCH_0001\n" in subprocess.check_output(command, text=True)
