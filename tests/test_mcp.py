"""The server for agents, through the SDK's own client."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import owlembed
from owlembed.mcp.server import build_server
from tests.garden import findings, garden
from tests.helpers import ORCHARD


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


def served(source, allow_write=False, **options):
    return connected(build_server(owlembed.Workspace(source, **options), allow_write=allow_write))


def launched(*arguments):
    """The real command, on standard input and output."""
    command = ["-m", "owlembed", "mcp", *map(str, arguments)]
    return connected(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ)))


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.fixture
def orchard_file():
    return shutil.copy(ORCHARD, "orchard.obo")


def test_a_term_is_described_with_its_inferred_parents_and_its_siblings_patterns():
    Path("jams.omn").write_text("""Prefix: : <urn:jams#>
        Ontology: <urn:jams>
        ObjectProperty: from
        Class: fruit
        Class: jam
        Class: pome SubClassOf: fruit
        Class: pear SubClassOf: pome
        Class: pome_jam EquivalentTo: jam and from some pome
        Class: pear_jam EquivalentTo: jam and from some pear
        Class: fig_jam SubClassOf: jam""")
    with served("jams.omn") as agent:
        pear_jam = agent.call("describe_term", name="pear_jam")
        assert (pear_jam["stated_parents"], pear_jam["inferred_parents"]) == (["jam"], ["pome_jam"])
        assert agent.call("describe_term", name="urn:jams#fig_jam")["sibling_patterns"] == [
            {
                "pattern": "? EquivalentTo jam and (from some ?)",
                "siblings": "2 of 2",
                "example": "pear_jam EquivalentTo jam and (from some pear)",
                "this_term_has_it": False,
            }
        ]
        assert agent.call("describe_term", name="from")["iri"] == "urn:jams#from"
        assert "did you mean pear" in agent.error("describe_term", name="peer")


def test_axioms_are_judged_and_explained(orchard_file):
    with served(orchard_file) as agent:
        assert agent.call("judge_axiom", axiom="vine SubClassOf herb")["verdict"] == "new"
        follows = agent.call("explain_axiom", axiom="'nut tree' SubClassOf plant")
        assert {(step["axiom"], step["file"]) for step in follows["because"]} == {
            ("'nut tree' SubClassOf tree", "orchard.obo"),
            ("tree SubClassOf plant", "orchard.obo"),
        }
        clash = agent.call("explain_axiom", axiom="'nut tree' SubClassOf shrub")
        assert clash["verdict"] == "incoherent"
        assert "tree DisjointWith shrub" in [step["axiom"] for step in clash["because"]]
        assert "such as 'A SubClassOf B'" in agent.error("judge_axiom", axiom="vine")


def test_edits_are_followed_and_checked_against_git(orchard_file):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for arguments in (["init", "-q"], ["add", orchard_file], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    with served(orchard_file) as agent:
        assert agent.call("check_edit")["passes"]
        edit(orchard_file, "name: nut tree\n", "name: nut tree\nrelationship: oops\n")
        assert "orchard.obo" in agent.error("judge_axiom", axiom="vine SubClassOf herb")
        edit(orchard_file, "relationship: oops", "is_a: ORCH:0006")
        assert agent.call("describe_term", name="nut tree")["unsatisfiable"]
        report = agent.call("check_edit")
        assert not report["passes"]
        assert report["findings"][0]["remedy"] == "remove 'nut tree' SubClassOf shrub"
        assert "unknown revision" in agent.error("check_edit", revision="nowhere")


def test_the_command_reads_only_and_writes_no_file(orchard_file, model_folder):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    shutil.copytree(model_folder, "orchard.owlembed")
    edit(orchard_file, "name: vine\n", "name: vine\nis_a: ORCH:0007\n")  # so the model is out of date
    before = files()
    with launched(orchard_file) as agent:
        assert all(tool.annotations.read_only_hint for tool in agent.tools().values())
        assert "decide" in agent.error("decide", row="1", decision="accept", reason="why not")
        rows = agent.call("query", query="'plum jam' SubClassOf ?")["rows"]
        assert rows[0]["axiom"] == "'plum jam' SubClassOf 'stone fruit jam'"
        assert rows[0]["for"]
        assert agent.call("list_pending")["pending"] == 0
    assert files() == before


def test_the_ledger_says_that_an_agent_decided_and_a_person_is_not_overruled():
    ontology = garden()
    rows = findings(ontology)
    owlembed.write_review(rows, ontology, "garden.review")
    Path("garden.review/mine.csv").write_text(f"id,decision\n{rows[2].id},reject\n")
    with served("garden.ofn", allow_write=True) as agent:
        agent.call("decide", row=rows[0].id, decision="correct", correction="berry", reason="it is soft")
        assert "only a person" in agent.error(
            "decide", row=rows[2].id, decision="accept", reason="I disagree"
        )
        assert "give a `correction`" in agent.error("decide", row="2", decision="correct", reason="oops")
        pending = agent.call("list_pending", top=1)
    assert pending["pending"] == 8
    assert [(row["axiom"], row["replaces"]) for row in pending["rows"]] == [
        ("plum SubClassOf drupe", ["fruit", "berry"])
    ]
    review = owlembed.open_review("garden.review")
    assert [(e.text, e.who, e.via, e.reason) for e in review.accepted] == [
        ("quince SubClassOf berry", "agent", "agent", "it is soft")
    ]
    assert next(entry.who for entry in review.rejected if entry.via == "mine.csv") != "agent"


def test_a_new_term_is_found_missing_placed_created_and_then_found(orchard_file):
    with served(orchard_file, allow_write=True, text=False) as agent:
        assert agent.call("find_terms", text="jam of plums")["terms"][0]["name"] == "'plum jam'"
        assert agent.call("find_terms", text="made from")["terms"][0]["exact"] == "property"
        assert agent.call("place_term", label="Plum jams")["duplicates"][0]["name"] == "'plum jam'"
        placed = agent.call(
            "place_term", label="nashi", definition="A pome that is round and crisp.", parent="pomme"
        )
        assert "without its guessed parent" in " ".join(placed["notes"])
        assert (placed["duplicates"], placed["rows"][0]["axiom"]) == ([], "nashi SubClassOf pome")
        agent.call("decide", row=placed["rows"][0]["id"], decision="accept", reason="it was asked for")
        (created,) = agent.call("apply_decisions")["created"]
        nashi = agent.call("describe_term", name="nashi")
    assert (nashi["iri"], nashi["stated_parents"]) == (created["iri"], ["pome"])
    assert nashi["definition"] == "A pome that is round and crisp."
