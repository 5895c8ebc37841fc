"""Reviewing with single keys, in a real terminal."""

import io
import re
import signal
import sys

import pexpect

import owlembed
from tests.garden import findings, garden
from tests.test_review_folder import fill_sheet, outcome, set_status, shed
from tests.test_review_ledger import ENVIRONMENT

DESCRIBED = ' AnnotationAssertion(obo:IAO_0000115 :Beam "[red]A long\x1b[2J 梁.")'


def terminal():
    environment = {name: value for name, value in ENVIRONMENT.items() if name != "NO_COLOR"} | {
        "TERM": "xterm"
    }
    child = pexpect.spawn(
        sys.executable,
        ["-m", "owlembed", "review", "review"],
        env=environment,
        encoding="utf-8",
        timeout=60,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    child.logfile_read = io.StringIO()
    return child


def press(child, keys, number):
    """Wait for this suggestion's prompt, press the keys, and return what was shown."""
    child.expect_exact(f"--- {number} of")
    child.expect_exact("[q]uit > ")
    child.send(keys)
    return re.sub(r"\x1b\[[0-9;]*m", "", child.before)


def test_accept_reject_skip_undo_and_quit(cli):
    ids, child = shed(more=DESCRIBED), terminal()
    shown = press(child, "a", 1)
    for part in (
        "Beam SubClassOf Oak",
        "definition: [red]A long [2J 梁.",
        "parents: Part",
        "parents: Wood",
        "a reason",
    ):
        assert part in shown
    press(child, "a", 2)
    press(child, "u", 3)
    press(child, "\x1b[Aw", 2)  # the up arrow ends in an A
    child.expect_exact("Reason")
    child.sendline("too thin")
    press(child, "r", 2)
    press(child, "s", 3)
    press(child, "q", 4)
    child.expect_exact("1 accepted, 1 rejected, 2 pending")
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0
    assert outcome(cli)["accepted"] == {ids[0]}
    assert [(e.id, e.reason, e.via) for e in owlembed.open_review("review").rejected] == [
        (ids[1], "too thin", "terminal")
    ]


def test_conflicts_come_first_and_ctrl_c_loses_nothing(cli):
    ids = shed()
    fill_sheet({ids[2]: "y"})
    set_status(ids[2], "rejected")
    child = terminal()
    assert "conflict: rejected by" in press(child, "a", 1)
    press(child, "", 2)
    child.sendintr()
    child.expect(pexpect.EOF)
    assert "Traceback" not in child.before
    assert outcome(cli)["accepted"] == {ids[2]}


def test_corrections_alternatives_and_patterns():
    ontology = garden()
    rows = findings(ontology)
    owlembed.write_review(rows, ontology, "review")
    child = terminal()
    shown = press(child, "1", 1)
    assert "quince is a kind of pome." in shown
    assert "\x1b[1;4mpapery core\x1b[0m" in child.logfile_read.getvalue()
    assert "against: its definition does not call it fleshy" in shown
    assert "replaces: fruit" in shown
    press(child, "c", 2)
    child.expect_exact("should be")
    child.sendline("plum SubClassOf drop")
    child.expect_exact("unknown class drop")
    child.sendline("pome")
    press(child, "u", 3)
    press(child, "sxs", 2)
    assert "[red]梁" in press(child, "s", 5)
    press(child, "pr", 6)
    child.expect_exact("That was the last.")
    child.send("q")
    child.expect(pexpect.EOF)
    review = owlembed.open_review("review")
    assert [entry.text for entry in review.accepted] == ["quince SubClassOf berry"]
    assert [entry.id for entry in review.unwanted_entries] == [rows[2].id]
    assert [row.rank for row in review.pending] == [2, 4, 5]
