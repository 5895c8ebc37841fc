"""What `review` reports, as tables."""

from typing import Any

from owlembed.cli.output import print_table, say
from owlembed.review.check import FAULTS

_MOST_PENDING = 20


def _origin(entry: dict[str, str]) -> str:
    word = entry["decision"]
    if entry["correction"]:
        word = "corrected"
    elif word == "pending":
        word = "noted" if entry["was"] == "pending" else "reopened"
    origin = f"{word} by {entry['who']} via {entry['via']}"
    return f"{origin}: {entry['reason']}" if entry["reason"] else origin


def _recorded(entry: dict[str, str]) -> str:
    return _origin(entry) if entry["was"] == "pending" else f"{_origin(entry)} (was {entry['was']})"


def _fault(row: dict[str, Any]) -> str:
    return "\n".join([FAULTS[row["verdict"]], *(f"with {text}" for text in row["because"])])


def _table(title: str, rows: list[tuple[dict[str, str], str]]) -> None:
    if rows:
        print_table(["id", title], [(row["id"], f"{row['text']}\n{more}".strip()) for row, more in rows])


def _totals(report: dict[str, Any]) -> str:
    totals = [f"{len(report['accepted']):,} accepted", f"{len(report['rejected']):,} rejected"]
    if merged := sum(entry["merged"] for entry in report["accepted"]):
        totals[0] += f" ({merged:,} in the ontology already)"
    if report["unwanted"]:
        totals.append(f"{len(report['unwanted']):,} unwanted")
    totals.append(f"{len(report['pending']):,} pending")
    if report["conflicts"]:
        totals.append(f"{len(report['conflicts']):,} in conflict")
    return ", ".join(totals)


def show(report: dict[str, Any]) -> None:
    _table("recorded", [(entry, _recorded(entry)) for entry in report["recorded"]])
    if report["pending"] and not report["recorded"]:
        rows = [(row["rank"], row["id"], row["text"]) for row in report["pending"][:_MOST_PENDING]]
        print_table([">rank", "id", "pending"], rows)
    _table("conflicts", [(row, "\n".join(map(_origin, row["decisions"]))) for row in report["conflicts"]])
    faults = [row for row in report["checked"] if row["verdict"] in FAULTS]
    _table("accepted, but at fault", [(row, _fault(row)) for row in faults])
    for export in report["exports"]:
        _table(f"left out of {export['path']}", [(row, row["why"]) for row in export["left_out"]])
    say(_totals(report))
    if report["hermit"] and not report["hermit"]["harmless"]:
        say("The accepted axioms fail HermiT's check.")
    elif report["checked"] and not faults:
        say(f"The accepted axioms are coherent together under {'OWL 2 DL' if report['hermit'] else 'EL++'}.")
    say("Wrote " + ", ".join(f"{export['path']} ({export['axioms']:,})" for export in report["exports"]))
