"""One round of `review`: export, check, and say where the folder stands."""

from typing import Any

from owlembed.changes import NEW_TERM, Action
from owlembed.ontology.hermit import Harm
from owlembed.review.check import FAULTS
from owlembed.review.exports import Export
from owlembed.review.ledger import Entry
from owlembed.review.session import Review

_MOST_EFFECTS = 20


def _harm_in_words(harm: Harm, review: Review) -> str:
    render = review.ontology.render
    effects = [f"{render(cls)} unsatisfiable" for cls in harm.unsatisfiable]
    effects += [" and ".join(map(render, group)) + " equivalent" for group in harm.equivalent]
    if not harm.consistent:
        effects.append("the ontology inconsistent")
    if len(effects) > _MOST_EFFECTS:
        effects[_MOST_EFFECTS:] = [f"and {len(effects) - _MOST_EFFECTS:,} more"]
    return (
        f"HermiT finds that the accepted axioms make {', '.join(effects)}; --reject those that bear on this"
    )


def _notes(review: Review, implied: list[Entry]) -> list[str]:
    notes = [*review.notes, *(f"{entry.text} was rejected, but follows all the same" for entry in implied)]
    notes += [
        f"{entry.text} was merged and then taken out again; `--accept {entry.id}` exports it once more"
        for entry in review.removed
        # A parent that gave way to a narrower one is not missed.
        if entry.change.action != Action.ADD
        or not review.ontology.entails(review.followed(entry.change).axiom)
    ]
    terms = {term.iri for entry in review.unmerged for term in entry.change.new_terms}
    if provisional := sum(iri.startswith(NEW_TERM) for iri in terms):
        notes.append(
            f"new terms with a provisional IRI: {provisional:,}; `owlembed apply` gives them real ones"
        )
    return notes


def _export_json(export: Export) -> dict[str, Any]:
    left_out = [entry.brief() | {"why": why} for entry, why in export.left_out]
    return {"path": str(export.path), "axioms": export.written, "left_out": left_out}


def _json(entries: list[Entry] | tuple[Entry, ...]) -> list[dict[str, Any]]:
    return [entry.as_json() for entry in entries]


def report(review: Review, hermit: bool = False) -> dict[str, Any]:
    """Collects, exports and checks. Nothing is safe to merge while there are `problems`."""
    exports = review.export()
    checked, implied = review.check()
    harm = review.check_with_hermit() if hermit else None
    problems = list(review.problems)
    if review.conflicts:
        problems.append("some decisions conflict; settle each with --accept ID, --reject ID or --unwanted ID")
    if any(row.verdict in FAULTS for row in checked):
        problems.append("the accepted axioms do not pass the check; --reject those at fault before you merge")
    if harm and not harm.harmless:
        problems.append(_harm_in_words(harm, review))
    return {
        "source": str(review.ontology.path),
        "recorded": _json([e for e in review.recorded if e.decision != e.was or e.is_remark]),
        "accepted": [e.as_json() | {"merged": review.is_made(e.change)} for e in review.accepted],
        "rejected": _json(review.rejected),
        "unwanted": _json(review.unwanted_entries),
        "pending": [row.as_json() | {"remarks": _json(review.remarks(row.change))} for row in review.pending],
        "conflicts": [pair[0].brief() | {"decisions": _json(pair)} for pair in review.conflicts],
        "checked": [
            row.entry.brief() | {"verdict": row.verdict, "because": list(map(review.text, row.because))}
            for row in checked
        ],
        "hermit": harm._asdict() | {"harmless": harm.harmless} if harm else None,
        "exports": list(map(_export_json, exports)),
        "notes": _notes(review, implied),
        "problems": problems,
    }
