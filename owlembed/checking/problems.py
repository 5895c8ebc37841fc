"""What `check` finds."""

from dataclasses import dataclass
from enum import StrEnum

from owlembed.changes import Action, Change, Reason
from owlembed.logic.terms import Compound, digest


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Fault(StrEnum):
    """The kinds of problem, the worst first."""

    UNSATISFIABLE = "unsatisfiable"
    EQUIVALENCE = "equivalence"
    OBSOLETE = "obsolete"
    DUPLICATE = "duplicate"
    DOUBTFUL = "doubtful"
    REDUNDANT = "redundant"
    MISSING = "missing"

    @property
    def severity(self) -> Severity:
        if self in (Fault.UNSATISFIABLE, Fault.EQUIVALENCE, Fault.OBSOLETE):
            return Severity.ERROR
        return Severity.WARNING if self in (Fault.DUPLICATE, Fault.DOUBTFUL) else Severity.NOTE


@dataclass(frozen=True)
class Problem:
    kind: Fault
    terms: tuple[str, ...]
    """The terms concerned, the chief one first."""
    axiom: Compound | None
    """The stated axiom at issue."""
    text: str
    reasons: tuple[Reason, ...]
    change: Change | None
    """Its row in a review folder: the remedy, or else a flag. With None, no decision can silence it."""
    score: float = 1.0
    because: tuple[Compound, ...] = ()
    """The axioms to blame for a logical fault, the edit's first."""
    pattern: str | None = None
    """What it shares with like problems, which a curator may decide together."""
    alternatives: tuple[Change, ...] = ()

    @property
    def id(self) -> str:
        return self.change.id if self.change else "un" + digest(self.text)[:12]

    @property
    def severity(self) -> Severity:
        return self.kind.severity

    @property
    def evidence(self) -> str:
        return "; ".join(reason.text for reason in self.reasons)

    @property
    def remedy(self) -> Change | None:
        return self.change if self.change and self.change.action != Action.FLAG else None


def counted(number: int, one: str, many: str = "") -> str:
    """Such as `1 class` or `2 classes`."""
    return f"1 {one}" if number == 1 else f"{number:,} {many or one + 's'}"
