"""Decisions from spreadsheets and scripts, their conflicts, and the ledger that keeps them."""

import csv
import errno
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import owlembed
from tests.helpers import ROOT, write
from tests.test_review_folder import ROWS, fill_sheet, outcome, set_status, shed, sheet

LEDGER = Path("review/decisions.tsv")
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


def saved(rows, delimiter, encoding="utf-8", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue().encode(encoding)


SAVES = {
    "tabs": lambda rows: saved(rows, "\t"),
    "commas-bom": lambda rows: saved(rows, ",", "utf-8-sig"),
    "semicolons-ansi": lambda rows: saved(rows, ";", "cp1252"),
    "all-quoted-cr": lambda rows: saved(rows, ",", quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "sorted-with-header": lambda rows: saved(sorted(rows), "\t"),
    "rows-removed": lambda rows: saved([row for row in rows if row[2]], ";"),
    "title-and-gaps": lambda rows: saved([["My review"], [], *rows, [""] * 12], ","),
    "two-columns": lambda rows: saved([[row[2].title(), row[1]] for row in rows], ","),
}


@pytest.mark.parametrize("name", ["suggestions.tsv", "suggestions.csv"])
@pytest.mark.parametrize("save", SAVES)
def test_a_sheet_as_spreadsheets_save_it(cli, save, name):
    ids, rows = shed(), sheet(Path("review"))
    for row, word in zip(rows, ["Y", " Accept ", "no", ""], strict=True):
        row |= {"decision": word, "score": "0,5", "evidence": 'café; "au", lait\nchaud'}
    write(Path("review"), name, SAVES[save]([list(rows[0]), *(list(row.values()) for row in rows)]))
    report = outcome(cli)
    assert (report["accepted"], report["rejected"], report["pending"]) == (set(ids[:2]), {ids[2]}, {ids[3]})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.partition("\n")[2], "restore the header"),
        (lambda text: text.replace("\tyes", "\tx"), "row 2: 'x' is not a decision"),
        (lambda text: text.replace("\tyes", '\t"yes'), "stray quote"),
        (lambda text: text.replace("\tscore", "\tDecision"), "more than one decision column"),
        (lambda text: text.replace(*re.findall(r"\tax\w{12}", text)[:2], 1), "one column sorted alone"),
    ],
    ids=["utf-16", "word", "quote", "columns", "ids"],
)
def test_a_sheet_that_cannot_be_trusted_says_why(cli, change, message):
    ids = shed()
    fill_sheet({ids[0]: "yes"})
    write(Path("review"), "suggestions.tsv", change(Path("review/suggestions.tsv").read_text()))
    report = outcome(cli, code=1)
    assert message in report["problems"][0]
    assert report["pending"] == set(ids)


def test_scripts_decide_by_id_rank_or_axiom(cli):
    ids = shed()
    report = outcome(cli, "--accept", f"{ids[0]},2", "--reject", ROWS[2], "--who", "me", "--reason", "so")
    assert (report["accepted"], report["rejected"]) == (set(ids[:2]), {ids[2]})
    assert {(row["who"], row["reason"], row["via"]) for row in report["recorded"]} == {
        ("me", "so", "command")
    }
    before = LEDGER.read_text()
    for options, code in [
        ("--accept 4 axnone", 1),
        ("--accept 4 --reject 4", 2),
        ("4", 2),
        ("--reason x", 2),
    ]:
        assert cli("review", "review", *options.split()).code == code
    assert cli("review", "review", "--accept", 1).code == 0
    assert LEDGER.read_text() == before


def test_a_decision_can_be_changed_and_the_ledger_only_grows(cli):
    key, before = shed()[0], ""
    for step, state in [
        (lambda: fill_sheet({key: "y"}), "accepted"),
        (lambda: fill_sheet({key: "n"}), "rejected"),
        (lambda: cli("review", "review", "--accept", key), "accepted"),  # though the sheet still says no
        (lambda: cli("review", "review", "--reopen", key), "pending"),
        (lambda: (shed(), fill_sheet({key: "n"})), "rejected"),  # the same word, on a new list
    ]:
        step()
        assert key in outcome(cli)[state]
        text = LEDGER.read_text()
        assert text.startswith(before)
        assert text != before
        before = text
    fill_sheet({key: ""})
    assert "stays rejected until you --reopen it" in outcome(cli)["notes"][0]


@pytest.mark.parametrize(
    ("settle", "state"),
    [
        (lambda key: owlembed.open_review("review").accept(key), "accepted"),
        (lambda key: fill_sheet({key: "reject"}), "rejected"),
        (lambda key: fill_sheet({key: ""}), "rejected"),
    ],
    ids=["command", "changed", "cleared"],
)
def test_a_conflict_is_shown_until_it_is_settled(cli, settle, state):
    key = shed()[0]
    fill_sheet({key: "yes"})
    set_status(key, None)
    for _ in range(2):
        result = cli("review", "review", "--who", "me")
        assert result.code == 1
        assert "accepted by me via suggestions.tsv" in result.out
        assert "rejected by me via suggestions.owl: deleted" in result.out
        assert not owlembed.load("review/accepted.owl").axioms
    settle(key)
    assert outcome(cli)[state] == {key}


@pytest.mark.parametrize("attributes", [True, False], ids=["union", "markers"])
def test_branches_merge_in_git_and_their_disagreement_shows(cli, attributes):
    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.run(command, capture_output=True, check=False).returncode

    ids = shed()
    if not attributes:
        write(Path("review"), ".gitattributes", "")
    git("init", "-b", "one")
    for branch, options in [("base", "--reject 4"), ("two", "--accept 1 2"), ("three", "--reject 2 3")]:
        git("checkout", "-b", branch, *["base"] * (branch != "base"))
        cli("review", "review", *options.split())
        git("add", str(LEDGER), "review/.gitattributes")
        assert git("commit", "-m", branch) == 0
    assert git("merge", "two") == (0 if attributes else 1)
    report = outcome(cli, code=1)
    assert (report["accepted"], report["conflicts"], report["rejected"]) == ({ids[0]}, {ids[1]}, set(ids[2:]))
    assert outcome(cli, "--accept", 2)["accepted"] == set(ids[:2])


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_ledger_whole(cli, monkeypatch, error):
    def fail(descriptor):
        os.ftruncate(descriptor, 10)
        raise error

    ids = shed()
    outcome(cli, "--accept", 1)
    fill_sheet({ids[1]: "no"})
    before = {path: path.read_bytes() for path in Path("review").iterdir()}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        assert cli("review", "review").code != 0
    assert {path: path.read_bytes() for path in Path("review").iterdir()} == before
    assert outcome(cli)["rejected"] == {ids[1]}


def test_commands_at_once_lose_nothing_and_import_no_torch():
    ids = shed()
    script = (
        "import owlembed, sys; from owlembed.cli import review_keys, review_report\n"
        "from owlembed.review.report import report\n"
        "review = owlembed.open_review('review')\n"
        "for i in range(15): review.reject(sys.argv[1], reason=str(i))\n"
        "report(review); assert 'torch' not in sys.modules"
    )
    running = [subprocess.Popen([sys.executable, "-c", script, key], env=ENVIRONMENT) for key in ids[:3]]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert len(LEDGER.read_text().splitlines()) == 1 + 3 * 15


def test_a_later_format_is_refused(cli):
    shed()
    outcome(cli, "--accept", 1)
    LEDGER.write_text(LEDGER.read_text().replace("\t2\n", "\tmore\t3\n"))
    assert "format version 3" in cli("review", "review").err
