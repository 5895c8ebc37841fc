"""What reading a curator's files gives, and the words that they may use for a decision."""

from dataclasses import dataclass, field, replace

from owlembed.changes import Change
from owlembed.logic.terms import Compound, Term
from owlembed.review.ledger import Decision, Entry

_WORDS = {
    Decision.ACCEPTED: "accept accepted a y yes ok true 1 approve approved ✓ ✔ ☑ ✅",
    Decision.REJECTED: "reject rejected r n no false 0 ✗ ✘ ✕ ✖ ❌",
    Decision.UNWANTED: "unwanted",
    Decision.PENDING: "pending skip skipped s later maybe unsure ? -",
}
_DECISIONS = {word: decision for decision, words in _WORDS.items() for word in words.split()}
_CORRECTING = ("correct", "corrected")
_EMOJI_STYLE = "\ufe0f"


@dataclass
class Reading:
    entries: list[Entry] = field(default_factory=list)
    """What the files say now, whether or not the ledger has it."""
    problems: list[str] = field(default_factory=list)
    """Each may hide a decision."""
    notes: list[str] = field(default_factory=list)
    annotations: dict[Compound, list[tuple[str, Term]]] = field(default_factory=dict)
    """Of every axiom in an OWL file that was read."""

    def decision(self, word: str, where: str, corrected: bool = False) -> Decision | None:
        """None if the word is no decision, which is then reported. `corrected` says that the axiom was."""
        folded = word.strip().lower().rstrip(".!" + _EMOJI_STYLE) or "pending"
        if folded in _CORRECTING and corrected:
            return Decision.ACCEPTED
        if folded in _CORRECTING:
            self.problems.append(
                f"{where}: {word!r} needs a correction; for a row that is right, write accept"
            )
        elif folded not in _DECISIONS:
            self.problems.append(
                f"{where}: {word[:40]!r} is not a decision; write accept, reject, unwanted or nothing"
            )
        return _DECISIONS.get(folded)


def correcting(original: Entry, correction: Change, wording: str = "") -> list[Entry]:
    """The two lines of a correction: the original is rejected, and the curator's version accepted."""
    return [
        replace(
            original,
            decision=Decision.REJECTED,
            correction=correction.id,
            wording=wording,
            reason=original.reason or f"corrected to {correction.id}",
        ),
        replace(
            original,
            change=correction,
            decision=Decision.ACCEPTED,
            corrects=original.id,
            score="",
            evidence="",
            reason=original.reason or f"corrects {original.id}",
        ),
    ]
