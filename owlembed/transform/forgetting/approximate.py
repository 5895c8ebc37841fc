"""Removes the helpers from a result, at the price of the consequences that need them."""

from collections import defaultdict
from dataclasses import replace

from owlembed.logic.canonical import Canonical
from owlembed.logic.expressions import bound, conjunction, mentions
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import NOTHING, THING, Term, functional
from owlembed.support.process import paused_gc
from owlembed.transform.forgetting.clauses import RANGE, stated_pairs
from owlembed.transform.forgetting.hierarchy import Hierarchy
from owlembed.transform.forgetting.interpolate import Interpolant
from owlembed.transform.forgetting.tidy import tidy


def without_helpers(exact: Interpolant, classes: set[str]) -> Interpolant:
    """Unfold each helper once, and state the subsumptions between kept classes that were lost with it."""
    helpers = {helper.iri for helper in exact.helpers}
    if not helpers:
        return exact
    with paused_gc():
        added = {axiom for axiom in exact.added if not mentions(axiom, helpers)}
        pairs = [
            pair for a in exact.added if a not in added and a[0] != RANGE for pair in inclusions(a) or ()
        ]
        over = defaultdict[Term, list[Term]](list)
        for sub, sup in pairs:
            over[sub].append(bound(sup, True, helpers, _trivial))

        def unfolded(name: str, upper: bool) -> Term:
            return conjunction(over[name]) if upper else NOTHING

        pairs = [(bound(a, False, helpers, unfolded), bound(b, True, helpers, unfolded)) for a, b in pairs]
        kept = exact.untouched | added
        added |= tidy(pairs, (), Canonical(kept), Hierarchy(stated_pairs(kept), helpers))

        kept, before = exact.untouched | added, Canonical(exact.axioms)
        after, names = Canonical(kept), before.forms.concepts
        visible = {
            i for i, c in enumerate(names) if not isinstance(c, str) or c in {THING, NOTHING} or c in classes
        }
        ids, above = {i: after.node(names[i]) for i in sorted(visible)}, after.graph.above
        lost = [
            (names[i], names[j])
            for i in ids
            for j in before.above[i] & visible
            if ids[j] not in above[ids[i]]
        ]
        added |= tidy(lost, (), after, Hierarchy(stated_pairs(kept), helpers))
    return replace(exact, added=sorted(added, key=functional))


def _trivial(_: str, upper: bool) -> str:
    return THING if upper else NOTHING
