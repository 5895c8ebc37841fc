"""The one judge of what adding an axiom would do."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from owlembed.logic.inclusions import inclusions
from owlembed.logic.limits import Limits
from owlembed.logic.normalize import Normalization
from owlembed.logic.reasoner import Reasoner, Verdict
from owlembed.logic.terms import NOTHING, OR, SOME, SUBCLASS, Compound, make
from owlembed.owl.document import OBO
from owlembed.owl.names import Names

NEVER_IN_TAXON, IN_TAXON = OBO + "RO_0002161", OBO + "RO_0002162"


class Judge:
    def __init__(self, reasoner: Reasoner, normalization: Normalization, names: Names) -> None:
        self.reasoner = reasoner
        pairs = {(c, taxon) for c, taxon in names.annotations(NEVER_IN_TAXON) if isinstance(taxon, str)}
        self.constraints = [make("DisjointClasses", [c, (SOME, IN_TAXON, t)]) for c, t in sorted(pairs)]
        """The axioms that annotations such as `never in taxon` stand for."""
        cases = [sub for axiom in self.constraints for sub, _ in inclusions(axiom) or ()]
        self._violation: list[Compound] = [(SUBCLASS, (OR, *cases), NOTHING)] if cases else []
        self._limits = Limits(reasoner, (loss.axiom for loss in normalization.losses))

    @contextmanager
    def trial(self) -> Iterator[Callable[..., Verdict]]:
        """Yields `judge(axiom, keep=, watch=)`. The axioms that it keeps are true until the block ends."""
        with self.reasoner.what_if(self._violation):
            yield partial(self.reasoner.judge, broken=self._limits.broken)

    def verdict(self, axiom: Compound) -> Verdict:
        with self.trial() if inclusions(axiom) else nullcontext(self.reasoner.judge) as judge:
            verdict = judge(axiom)
        return "new" if verdict == "entailed" else verdict
