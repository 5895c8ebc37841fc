"""Packs the briefings, the style and the scripts into one HTML file."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from owlembed.logic.terms import digest, functional
from owlembed.ontology.ontology import Ontology
from owlembed.review.briefing import Briefing, TermCard
from owlembed.review.sentences import Words, plain

PAGE = "review.html"
_STYLES = ("frame.css", "card.css")
_SCRIPTS = ("elements.js", "decisions.js", "list.js", "card.js", "main.js")


def _assets(names: Iterable[str]) -> str:
    return "\n".join(files(__package__).joinpath(name).read_text(encoding="utf-8") for name in names)


def _allowed(inline: str) -> str:
    """How a content security policy names this script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _term(card: TermCard) -> dict[str, Any]:
    return {
        "label": card.label,
        "curie": card.curie,
        "link": card.link,
        "passages": card.passages,
        "synonyms": card.synonyms,
        "parents": card.parents,
        "relations": card.relations,
        "isNew": card.is_new,
        "isObsolete": card.is_obsolete,
    }


class _Rows:
    """A term that many rows name is stored once, and they hold its number."""

    def __init__(self) -> None:
        self.cards: dict[TermCard, int] = {}

    def _numbers(self, cards: Iterable[TermCard]) -> list[int]:
        return [self.cards.setdefault(card, len(self.cards)) for card in cards]

    def _sentence(self, words: Words, cards: Sequence[TermCard]) -> list[str | int]:
        numbers = dict(zip((card.iri for card in cards), self._numbers(cards), strict=True))
        return [numbers.get(span.iri, span.text) for span in words]

    def row(self, briefing: Briefing) -> dict[str, Any]:
        finding = briefing.finding
        alternatives = [
            {
                "sentence": plain(alternative.sentence),
                "manchester": alternative.manchester,
                "terms": self._numbers(alternative.terms),
                "axiom": functional(alternative.change.axiom),
            }
            for alternative in briefing.alternatives
        ]
        return {
            "id": finding.id,
            "text": briefing.text,
            "rank": finding.rank,
            "score": round(finding.score, 3),
            "kind": briefing.kind,
            "tier": briefing.tier,
            "branch": briefing.branch,
            "pattern": finding.pattern,
            "sentence": self._sentence(briefing.sentence, briefing.terms),
            "manchester": briefing.manchester,
            "terms": self._numbers(briefing.terms),
            "edges": briefing.edges,
            **briefing.case._asdict(),
            "alternatives": alternatives,
            "duplicates": self._numbers(briefing.duplicates),
        }


def page_html(briefings: Sequence[Briefing], ontology: Ontology) -> str:
    packed = _Rows()
    rows = [packed.row(briefing) for briefing in briefings]
    data = {
        "ontology": digest(ontology.documents[0].iri or ontology.stem)[:8],
        "list": digest(" ".join(briefing.finding.id for briefing in briefings))[:6],
        "rows": rows,
        "terms": [_term(card) for card in packed.cards],
    }
    style, script = _assets(_STYLES), '"use strict";\n' + _assets(_SCRIPTS)
    return Template(_assets(["page.html"])).substitute(
        policy=f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}",
        name=html.escape(ontology.stem),
        style=style,
        script=script,
        # With no `<` left, no text can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
