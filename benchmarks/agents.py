"""Times the MCP server's tools on GO, as a client sees them: first, warm, and first after an edit."""

import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.common import OWLEMBED, arguments, row, unpacked

GO = "go/go-2013-07-13.obo.gz"
TERMS = 41
# Each tool's arguments, for a term's `id`, `label` and stated `parent`, and the id of an `other` term.
CALLS = {
    "describe_term": {"name": "{id}"},
    "judge_axiom": {"axiom": "{id} SubClassOf {other}"},
    "explain_axiom": {"axiom": "{id} SubClassOf {parent}"},
    "find_terms": {"text": "{label}"},
    "place_term": {"label": "early {label}"},
    "query": {"query": "{id} SubClassOf ?"},
}
LIVE_TERM = re.compile(r"\[Term\]\nid: (?P<id>\S+)\nname: (?P<label>.+)\n(?:.+\n)*?is_a: (?P<parent>\S+)")


def sample_terms(path: Path) -> list[dict[str, str]]:
    found = [match.groupdict() for match in LIVE_TERM.finditer(path.read_text(encoding="utf-8"))]
    chosen = random.Random(0).sample(found, 2 * TERMS)
    return [term | {"other": other["id"]} for term, other in zip(chosen[::2], chosen[1::2], strict=True)]


def add_term(path: Path, number: int, parent: str) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n[Term]\nid: GO:999{number:04}\nname: added term {number}\nis_a: {parent}\n")


async def seconds(client: Client, tool: str, term: dict[str, str]) -> float:
    given = {name: text.format(**term) for name, text in CALLS.get(tool, {}).items()}
    start = time.perf_counter()
    result = await client.call_tool(tool, given)
    if result.is_error:
        raise SystemExit(f"{tool} failed: {result.content}")
    return time.perf_counter() - start


async def time_tools(path: Path, tools: list[str]) -> None:
    first, *others = sample_terms(path)
    server = StdioServerParameters(
        command=OWLEMBED[0], args=[*OWLEMBED[1:], "mcp", path.name], cwd=path.parent, env=dict(os.environ)
    )
    row("tool", "first call", "warm, median", "warm, 90th percentile", "first after an edit")
    async with Client(server) as client:
        for number, tool in enumerate(tools):
            cold = await seconds(client, tool, first)
            warm = [1000 * await seconds(client, tool, term) for term in others]
            add_term(path, number, first["id"])
            edited = await seconds(client, tool, first)
            usual, slow = median(warm), quantiles(warm, n=10)[-1]
            row(tool, f"{cold:.1f} s", f"{usual:.0f} ms", f"{slow:.0f} ms", f"{edited:.1f} s")
        checks = []
        for number in (len(tools), len(tools) + 1):
            add_term(path, number, first["id"])
            checks.append(f"{await seconds(client, 'check_edit', first):.1f} s")
        row("check_edit", checks[0], "", "", checks[1])


def main() -> None:
    options = arguments(__doc__, list(CALLS))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["OWLEMBED_CACHE"] = str(folder / "cache")
        path = unpacked(options.data / GO, folder)
        git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
        for command in (["init", "-q"], ["add", path.name], ["commit", "-qm", "GO"]):
            subprocess.run([*git, *command], cwd=folder, check=True)
        if "query" in options.only:
            subprocess.run([*OWLEMBED, "train", path.name], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        anyio.run(time_tools, path, options.only)


if __name__ == "__main__":
    main()
