"""What reading a curator's files gives, and the words that they may use for a decision."""

from dataclasses import dataclass, field

from owlembed.logic.terms import Compound, Term
from owlembed.review.ledger import Decision, Entry

_WORDS = {
    Decision.ACCEPTED: "accept accepted a y yes ok true 1 approve approved ✓ ✔",
    Decision.REJECTED: "reject rejected r n no false 0 ✗ ✘",
    Decision.PENDING: "pending skip skipped s later maybe unsure ? -",
}
_DECISIONS = {word: decision for decision, words in _WORDS.items() for word in words.split()}


@dataclass
class Findings:
    entries: list[Entry] = field(default_factory=list)
    """What the files say now, whether or not the ledger has it."""
    problems: list[str] = field(default_factory=list)
    """Each may hide a decision."""
    notes: list[str] = field(default_factory=list)
    annotations: dict[Compound, list[tuple[str, Term]]] = field(default_factory=dict)
    """Of every axiom in an OWL file that was read."""
    labels: dict[str, str] = field(default_factory=dict)
    """Of the terms that only such a file has."""

    def decision(self, word: str, where: str) -> Decision | None:
        decision = _DECISIONS.get(word.strip().lower().rstrip(".!") or "pending")
        if decision is None:
            self.problems.append(f"{where}: {word[:40]!r} is not a decision; write accept, reject or nothing")
        return decision
