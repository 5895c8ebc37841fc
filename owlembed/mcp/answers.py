"""The library's results as short JSON. A `name` or an `axiom` in an answer can be passed to any tool."""

from collections.abc import Sequence
from typing import Any

from owlembed.review.briefing import Briefing, TermCard

Answer = dict[str, Any]
MOST_LISTED = 20


def short(answer: Answer) -> Answer:
    """Without the fields that are empty or false. A zero stays."""
    return {key: value for key, value in answer.items() if value or type(value) in (int, float)}


def listed(key: str, items: Sequence[Any], most: int = MOST_LISTED) -> Answer:
    """The first items, and how many are left out."""
    more = {f"more_{key}": len(items) - most} if len(items) > most else {}
    return {key: list(items[:most]), **more}


def term(card: TermCard) -> Answer:
    return short({"id": card.curie, "definition": card.definition, "obsolete": card.is_obsolete})


def row(briefing: Briefing, with_definitions: bool = True) -> Answer:
    finding, case = briefing.finding, briefing.case
    change = finding.change
    definitions = {card.label: card.definition for card in briefing.terms if card.definition}
    return short(
        {
            "id": finding.id,
            "action": change.action.value,
            "axiom": briefing.manchester or briefing.text,
            "kind": briefing.kind,
            "score": round(finding.score, 3),
            "tier": briefing.tier,
            "for": case.supporting,
            "against": case.opposing,
            "consequences": case.consequences,
            "replaces": briefing.replaced,
            "alternatives": [alternative.manchester for alternative in briefing.alternatives],
            "definitions": definitions if with_definitions else None,
        }
    )
