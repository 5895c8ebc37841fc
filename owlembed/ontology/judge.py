"""The one judge of what adding an axiom would do.

It knows more than classification does: what inverse properties entail, what `only`, `or` and "at most one"
forbid, and the curators' constraints.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from owlembed.logic.clashes import Clashes
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normalize import Loss, extended
from owlembed.logic.reasoner import Reasoner, Verdict
from owlembed.logic.terms import Compound, Term
from owlembed.ontology.constraints import Constraints


class Judge:
    def __init__(
        self, reasoner: Reasoner, losses: list[Loss], restated: Collection[Compound], constraints: Constraints
    ) -> None:
        """`restated` are consequences of the ontology that its normal forms lack."""
        if more := [*restated, *constraints.axioms]:
            stronger = extended(reasoner.forms, more)
            reasoner, losses = Reasoner(stronger.forms), [*losses, *stronger.losses]
        self.reasoner = reasoner
        """The ontology's own reasoner, unless there is more to know."""
        reasoner.classify()
        self.clashes = Clashes(reasoner, (loss.axiom for loss in losses))
        self._excluded: dict[int, set[int]] = defaultdict(set)
        ids = reasoner.forms.concept_ids
        for cls, parent in constraints.excluded_parents:
            if cls in ids and parent in ids:
                self._excluded[ids[cls]].add(ids[parent])

    def objection(self, node: int, gained: set[int]) -> Verdict | None:
        """What speaks against a class gaining these subsumers, beyond EL++."""
        if self.clashes.emptied(node, gained):
            return "incoherent"
        if not gained.isdisjoint(self._excluded.get(node, ())):
            return "excluded"
        return None

    @contextmanager
    def trial(self) -> Iterator["Trial"]:
        """Judge axioms one after another. What is kept or assumed is true until the block ends."""
        with ExitStack() as assumptions:
            assumptions.enter_context(self.reasoner.what_if())
            yield Trial(self, assumptions)


class Trial:
    def __init__(self, judge: Judge, assumptions: ExitStack) -> None:
        self._judge, self._assumptions = judge, assumptions

    def __call__(self, axiom: Compound, keep: bool = False, watch: Sequence[Term] = ()) -> Verdict:
        """With `keep`, a `new` class axiom stays. `watch` are expressions that must stay satisfiable."""
        return self._judge.reasoner.judge(axiom, keep, watch, self._judge.objection)

    def follows(self, axiom: Compound) -> bool:
        return self._judge.reasoner.follows(axiom)

    def assume(self, *axioms: Compound) -> None:
        """Take class axioms for true, whatever they do."""
        self._assumptions.enter_context(self._judge.reasoner.what_if(a for a in axioms if inclusions(a)))
