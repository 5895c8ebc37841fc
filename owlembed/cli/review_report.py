"""What `review` reports, as JSON or as tables."""

from typing import Any

from owlembed.cli.output import print_table, say
from owlembed.logic.terms import functional
from owlembed.review.check import FAULTS
from owlembed.review.ledger import Entry
from owlembed.review.session import Review

_SHOWN = 20


def _brief(entry: Entry) -> dict[str, str]:
    return {"id": entry.id, "axiom": functional(entry.axiom), "text": entry.text}


def _hermit(review: Review, problems: list[str]) -> dict[str, Any]:
    harm, render = review.check_with_hermit(), review.ontology.render
    effects = [f"{render(cls)} unsatisfiable" for cls in harm.unsatisfiable]
    effects += [" and ".join(map(render, group)) + " equivalent" for group in harm.equivalent]
    effects += ["the ontology inconsistent"] * (not harm.consistent)
    if effects:
        more = f", and {len(effects) - _SHOWN:,} more" * (len(effects) > _SHOWN)
        problems.append(
            f"HermiT finds that the accepted axioms make {', '.join(effects[:_SHOWN])}{more}; "
            "--reject those that bear on this"
        )
    return harm._asdict() | {"harmless": harm.harmless}


def report(review: Review, hermit: bool) -> dict[str, Any]:
    """Exports and checks. Any of `problems` makes the command fail."""
    exports, (checked, implied) = review.export(), review.check()
    problems, notes = [*review.problems], [*review.notes]
    if review.conflicts:
        problems.append("some decisions conflict; settle each with --accept ID or --reject ID")
    if any(row.verdict in FAULTS for row in checked):
        problems.append("the accepted axioms do not pass the check; --reject those at fault before you merge")
    notes += [f"{entry.text} was rejected, but follows all the same" for entry in implied]
    notes += [
        f"{entry.text} was merged and then taken out again; `--accept {entry.id}` exports it once more"
        for entry in review.removed
    ]
    new_terms = {label for entry in review.unmerged for label in entry.new_terms.values()}
    notes += [f"the new term {label!r} is not in the ontology; check its IRI" for label in sorted(new_terms)]
    return {
        "source": str(review.ontology.path),
        "recorded": [entry.as_json() for entry in review.recorded if entry.decision != entry.was],
        "accepted": [e.as_json() | {"merged": e.axiom in review.ontology.axioms} for e in review.accepted],
        "rejected": [entry.as_json() for entry in review.rejected],
        "pending": [row.as_json() for row in review.pending],
        "conflicts": [
            _brief(pair[0]) | {"decisions": [entry.as_json() for entry in pair]} for pair in review.conflicts
        ],
        "checked": [
            _brief(row.entry) | {"verdict": row.verdict, "because": list(map(review.text, row.because))}
            for row in checked
        ],
        "hermit": _hermit(review, problems) if hermit else None,
        "exports": [
            {
                "path": str(path),
                "axioms": count,
                "left_out": [_brief(e) | {"why": why} for e, why in left_out],
            }
            for path, count, left_out in exports
        ],
        "notes": notes,
        "problems": problems,
    }


def _origin(entry: dict[str, str]) -> str:
    reason = f": {entry['reason']}" * bool(entry["reason"])
    decision = "reopened" if entry["decision"] == "pending" else entry["decision"]
    return f"{decision} by {entry['who']} via {entry['via']}{reason}"


def show(report: dict[str, Any]) -> None:
    def table(title: str, rows: list[tuple[dict[str, str], str]]) -> None:
        if rows:
            print_table(["id", title], [(row["id"], f"{row['text']}\n{more}".strip()) for row, more in rows])

    table(
        "recorded",
        [(e, _origin(e) + f" (was {e['was']})" * (e["was"] != "pending")) for e in report["recorded"]],
    )
    if report["pending"] and not report["recorded"]:
        print_table(
            [">rank", "id", "pending"], [(r["rank"], r["id"], r["text"]) for r in report["pending"][:_SHOWN]]
        )
    table("conflicts", [(row, "\n".join(map(_origin, row["decisions"]))) for row in report["conflicts"]])
    faults = [row for row in report["checked"] if row["verdict"] in FAULTS]
    table(
        "accepted, but at fault",
        [(r, "\n".join([FAULTS[r["verdict"]], *(f"with {text}" for text in r["because"])])) for r in faults],
    )
    for export in report["exports"]:
        table(f"left out of {export['path']}", [(row, row["why"]) for row in export["left_out"]])
    merged = sum(entry["merged"] for entry in report["accepted"])
    say(
        f"{len(report['accepted']):,} accepted"
        + f" ({merged:,} in the ontology already)" * bool(merged)
        + f", {len(report['rejected']):,} rejected, {len(report['pending']):,} pending"
        + f", {len(report['conflicts']):,} in conflict" * bool(report["conflicts"])
    )
    if report["hermit"] and not report["hermit"]["harmless"]:
        say("The accepted axioms fail HermiT's check.")
    elif report["checked"] and not faults:
        say(f"The accepted axioms are coherent together under {'OWL 2 DL' if report['hermit'] else 'EL++'}.")
    say("Wrote " + ", ".join(f"{export['path']} ({export['axioms']:,})" for export in report["exports"]))
