"""Uniform interpolation of a set of axioms. No files, and no annotations."""

from collections.abc import Set
from dataclasses import dataclass

from owlembed.logic.canonical import Canonical
from owlembed.logic.expressions import conjuncts, mentions
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normalize import Loss
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, THING, Compound, functional, make, names_in, substitute
from owlembed.support.process import paused_gc
from owlembed.transform.forgetting.clauses import RANGE, Clauses, split_disjoint_unions, stated_pairs
from owlembed.transform.forgetting.eliminate import eliminate
from owlembed.transform.forgetting.exact import Sources, split_unused, unfold
from owlembed.transform.forgetting.hierarchy import Hierarchy
from owlembed.transform.forgetting.ledger import Helper, Ledger
from owlembed.transform.forgetting.problem import Problem
from owlembed.transform.forgetting.properties import Properties
from owlembed.transform.forgetting.tidy import tidy

BUDGET = 1000


@dataclass(frozen=True)
class Interpolant:
    untouched: set[Compound]
    """The stated axioms that name nothing forgotten."""
    added: list[Compound]
    helpers: list[Helper]
    losses: list[Loss]
    """The stated axioms of which some consequence over the kept names may be missing."""

    @property
    def axioms(self) -> set[Compound]:
        return self.untouched.union(self.added)


def _with_helper_properties(
    sources: Sources, untouched: Set[Compound], hidden: set[str], ledger: Ledger
) -> Sources:
    tested = {name for axiom in sources for sub, _ in inclusions(axiom) or () for name in names_in(sub)}
    tested |= {axiom[1] for axiom in sources if axiom[0] == RANGE}
    stuck = Properties([*untouched, *sources], hidden).irremovable(tested, ledger.budget)
    helpers = {role: ledger.helper(role, "chain", "property") for role in sorted(stuck)}
    return {substitute(axiom, helpers): source for axiom, source in sources.items()}


def interpolate(
    axioms: Set[Compound], classes: Set[str], forgotten: Set[str], budget: int = BUDGET
) -> Interpolant:
    """Remove the `forgotten` classes and properties from axioms whose classes are `classes`."""
    with paused_gc():
        hidden, ledger = set(forgotten), Ledger(budget, classes)
        untouched = {axiom for axiom in axioms if not mentions(axiom, hidden)}
        sources = split_disjoint_unions(axioms - untouched)
        unused, active = split_unused(sources, hidden)
        sources = unfold({axiom: source for axiom, source in sources.items() if axiom in active}, hidden)
        sources = _with_helper_properties(sources, untouched, hidden, ledger)

        told = Hierarchy(stated_pairs(untouched), hidden)
        clauses = Clauses(hidden, unused, Hierarchy(stated_pairs(sources), hidden), ledger)
        for axiom, source in sources.items():
            clauses.add(axiom, source)
        named = [(a, b) for a, b in clauses.inclusions if isinstance(a, str) and isinstance(b, str)]
        told.add(pair for pair in named if mentions(("", *pair), hidden))
        properties = Properties([*untouched, *clauses.finished, *clauses.property_axioms], hidden)
        definitions = {axiom for axiom in clauses.finished if axiom[0] == EQUIVALENT}
        added, bridges = (clauses.finished - definitions) | properties.kept_axioms(), told.bridges()
        bridges += [pair for pair in named if not mentions(("", *pair), hidden)]
        base = Canonical({*untouched, *added, *((SUBCLASS, *pair) for pair in bridges)})
        problem = Problem(untouched | clauses.finished, classes, clauses, properties, told, base, ledger)

        pairs, ranges = eliminate(problem)
        added |= tidy(pairs, bridges, base, told)
        added |= {
            (RANGE, role, part)
            for role, term in ranges
            for part in conjuncts(base.shortest(term))
            if not base.holds(base.link(role, THING)[1], part)
        }
        definitions = {make(EQUIVALENT, list(map(base.shortest, axiom[1:]))) for axiom in definitions}
        added |= {axiom for axiom in definitions if len(axiom) > 2}
        added = split_unused(added - untouched, ledger.helpers.keys())[1]
    used = {name for axiom in added for name in names_in(axiom)}
    helpers = sorted(
        (h for h in ledger.helpers.values() if h.iri in used), key=lambda h: functional(h.meaning)
    )
    losses = sorted(ledger.losses.values(), key=lambda loss: functional(loss.axiom))
    return Interpolant(untouched, sorted(added, key=functional), helpers, losses)
