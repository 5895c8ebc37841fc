"""No output replaces an input or something stored, and what is printed stays text."""

import shutil

import pytest

from owlembed.support.files import write_text
from tests.helpers import ORCHARD, ROOT, ofn, write

LEDGER = ROOT / "tests/stored/review-v2/review/decisions.tsv"


@pytest.mark.parametrize("command", ["normalize -o", "enhance -o", "forget --term jam -o", "reason --pairs"])
@pytest.mark.parametrize(
    "target", ["review/decisions.tsv", "review/suggestions.owl", "old.tsv", "link.ofn", "model/model.json"]
)
def test_a_file_of_decisions_or_a_model_is_never_an_output(cli, tmp_path, command, target):
    shutil.copytree(ROOT / "tests/stored/v1/model", "model")
    shutil.copytree(LEDGER.parent, "review")
    (tmp_path / "link.ofn").symlink_to(tmp_path / "review/decisions.tsv")
    shutil.copy(LEDGER, "old.tsv")
    before = (tmp_path / target).read_bytes()
    name, *options = command.split()
    assert cli(name, ORCHARD, *options, target).code == 2
    assert (tmp_path / target).read_bytes() == before


def test_the_axioms_to_check_are_no_output(cli, tmp_path):
    listed = write(tmp_path, "list.txt", "plum SubClassOf fruit")
    assert cli("reason", ORCHARD, "--check", listed, "--pairs", "./list.txt").code == 2
    assert listed.read_text() == "plum SubClassOf fruit"


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    path = write(tmp_path, "a.txt", "old")
    path.chmod(mode)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_nothing_printed_reorders_or_clears_the_terminal(cli, tmp_path):
    source = write(
        tmp_path, "a\u202e.ofn", ofn('SubClassOf(:A :B) AnnotationAssertion(rdfs:label :A "x\u202ey\x1b[2J")')
    )
    result = cli("reason", source, "--explain", "A SubClassOf B")
    assert "SubClassOf B" in result.out
    assert not {"\u202e", "\x1b"} & set(result.out + result.err)
