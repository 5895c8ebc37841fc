"""For each front end: suggest, decide there, `review`, `apply`, and the edit file has the change."""

import shutil
from collections import Counter
from pathlib import Path

import pexpect
import pytest

from tests import test_review_page as page
from tests import test_review_terminal as terminal
from tests.helpers import ORCHARD
from tests.test_mcp import launched
from tests.test_review_page import browser, visit  # noqa: F401 - fixtures
from tests.test_review_workbook import WORKBOOK, fill_workbook

SOURCE = Path("orchard.obo")


@pytest.fixture
def rows(cli, model_folder):
    shutil.copy(ORCHARD, SOURCE)
    query = ["-q", "'plum jam' SubClassOf ?", "--top", 2]
    return cli("suggest", SOURCE, *query, "--model", model_folder, "-o", "review", "--json").json[
        "suggestions"
    ]


def assert_only_the_first_row_is_made():
    """Its new parent takes the place of the one that it makes redundant."""
    before, after = (Counter(path.read_text().splitlines()) for path in (ORCHARD, SOURCE))
    assert [line.partition(" ! ")[2] for line in (after - before).elements()] == ["stone fruit jam"]
    assert [line.partition(" ! ")[2] for line in (before - after).elements()] == ["fruit jam"]


def review_and_apply(cli, rows, *files):
    report = cli("review", "review", *files, "--json").json
    assert [[row["id"] for row in report[state]] for state in ("accepted", "rejected")] == [
        [row["id"]] for row in rows
    ]
    assert cli("apply", "review", "--json").json["left"] == []
    assert_only_the_first_row_is_made()


def test_the_page(cli, rows, visit):  # noqa: F811
    opened = visit("review/review.html")
    opened.get_by_role("button", name="Accept", exact=True).click()
    opened.get_by_role("button", name="Reject", exact=True).click()
    review_and_apply(cli, rows, page.save(opened))


def test_the_workbook(cli, rows):
    fill_workbook(WORKBOOK, {rows[0]["id"]: {"decision": "accept"}, rows[1]["id"]: {"decision": "reject"}})
    review_and_apply(cli, rows)


def test_the_terminal(cli, rows):
    child = terminal.terminal()
    terminal.press(child, "arq", 1)
    child.expect(pexpect.EOF)
    review_and_apply(cli, rows)


def test_an_agent(cli, rows):
    with launched(SOURCE, "--review", "review", "--allow-write", "--who", "a bot") as agent:
        first, second = agent.call("list_pending")["rows"]
        agent.call("decide", row=first["id"], decision="accept", reason="a plum is a stone fruit")
        agent.call("decide", row=second["id"], decision="reject", reason="it is not")
        (accepted,) = cli("review", "review", "--json").json["accepted"]
        assert (accepted["id"], accepted["who"], accepted["via"]) == (rows[0]["id"], "a bot", "agent")
        assert any(line.startswith("+is_a") for line in agent.call("apply_decisions", dry_run=True)["diff"])
        assert SOURCE.read_bytes() == ORCHARD.read_bytes()
        assert agent.call("apply_decisions")["added"] == [{"axiom": first["axiom"]}]
        assert agent.call("judge_axiom", axiom=first["axiom"])["verdict"] == "entailed"
    assert_only_the_first_row_is_made()
