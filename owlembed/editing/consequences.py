"""What a set of changes does to the logic: which would empty a class, and which parents become redundant."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from owlembed.editing.order import subjects_of
from owlembed.logic.terms import NOTHING, SUBCLASS, Compound, Term
from owlembed.ontology.ontology import Ontology


def _emptying(ontology: Ontology, added: Sequence[Compound]) -> list[Compound]:
    found = []
    with ontology.judge.trial() as judge:
        for axiom in added:
            watched = subjects_of(axiom) if axiom[0] in (SUBCLASS, "EquivalentClasses") else []
            verdict = judge(axiom, keep=True, watch=watched if NOTHING not in axiom else [])
            if verdict == "incoherent":
                found.append(axiom)
            elif verdict in ("equivalence", "excluded"):  # the judge keeps only what is plainly new
                judge.assume(axiom)
    return found


def incoherent(
    ontology: Ontology, added: Sequence[Compound], removed: Collection[Compound]
) -> list[Compound]:
    """The added axioms that make a class unsatisfiable, each given those before it."""
    found = _emptying(ontology, added) if added else []
    if found and removed:  # a removal can only help, so it is reasoned about only if help is needed
        return _emptying(ontology.with_axioms(ontology.axioms.difference(removed)), added)
    return found


def _is_named_parent(axiom: Compound) -> bool:
    return axiom[0] == SUBCLASS and isinstance(axiom[1], str) and isinstance(axiom[2], str)


def redundant_parents(
    ontology: Ontology, added: Sequence[Compound], removed: Collection[Compound]
) -> Mapping[Compound, Compound]:
    """Each stated parent that is over a new parent of the same class, with the axiom of that new parent."""
    new_parents: dict[Term, list[Compound]] = defaultdict(list)
    for axiom in filter(_is_named_parent, added):
        new_parents[axiom[1]].append(axiom)
    if not new_parents:
        return {}
    stated = [a for a in ontology.axioms if a[1] in new_parents and _is_named_parent(a) and a not in removed]
    found: dict[Compound, Compound] = {}
    with ontology.judge.trial() as judge:
        judge.assume(*added)
        for old in sorted(stated):
            for new in new_parents[old[1]]:
                if judge.follows((SUBCLASS, new[2], old[2])):
                    found.setdefault(old, new)
    if not found:
        return {}
    # The way from the new parent to the old must not itself rest on an axiom that goes.
    rest = ontology.with_axioms(ontology.axioms.difference(removed, found).union(added))
    return {old: new for old, new in found.items() if rest.reasoner.follows((SUBCLASS, new[2], old[2]))}
