"""Sound normalisation of any OWL 2 axiom into EL++ normal forms.

A complex expression gets a helper name, a hash of the expression itself. Every normal form is true
when each helper is read as its expression, so nothing follows that the source does not entail.
"""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import BOTTOM, FORMS, TOP, Ints, NormalForms, nominal
from owlembed.logic.terms import (
    AND,
    BOTTOM_ROLE,
    CHAIN,
    HELPER,
    INVERSE,
    NOTHING,
    ONE_OF,
    RDFS,
    SOME,
    SUBCLASS,
    THING,
    TOP_ROLE,
    Compound,
    Term,
    digest,
    make,
    names_in,
)
from owlembed.support.errors import LimitError
from owlembed.support.process import paused_gc

MAX_CHAIN = 100
_LITERALS = RDFS + "Literal"


class Loss(NamedTuple):
    """An axiom that the normal forms do not hold in full, and the constructs at fault."""

    axiom: Compound
    fate: Literal["weakened", "dropped"]
    reason: str


@dataclass(frozen=True)
class Normalization:
    forms: NormalForms
    read: int
    losses: list[Loss]

    def tally(self) -> dict[str, int]:
        dropped = sum(loss.fate == "dropped" for loss in self.losses)
        weakened = len(self.losses) - dropped
        kept = self.read - len(self.losses)
        return {"read": self.read, "kept": kept, "weakened": weakened, "dropped": dropped}


def _atomic(term: Term) -> bool:
    return isinstance(term, str) or (term[0] == ONE_OF and len(term) == 2)


def respelt(term: Term) -> Term:
    """Rewrite the constructs that are another spelling of ∃ or ⊓."""
    if term[0] in (SOME, AND):  # as nearly all are
        return term
    match term:
        case "ObjectHasValue", role, individual:
            return (SOME, role, nominal(individual))
        case "ObjectMinCardinality", 1, role, filler:
            return (SOME, role, filler)
        case "ObjectMinCardinality" | "DataMinCardinality", 0, _, _:
            return THING
        case "ObjectMaxCardinality" | "ObjectExactCardinality", 0, role, filler:
            return ("ObjectComplementOf", (SOME, role, filler))
        case "ObjectAllValuesFrom", role, ("ObjectComplementOf", filler):
            return ("ObjectComplementOf", (SOME, role, filler))
    return term


def _distinct(rows: Ints) -> Ints:
    """The rows in order, each once. `np.unique` takes several times as long."""
    rows = rows[np.lexsort(rows.T[::-1])]
    return rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)]


class Normalizer:
    """Turns axioms into rows of `self.rows`, interning names as it goes.

    A part outside EL++ becomes an opaque helper class. That only has consequences if the same part
    stands on the left of one inclusion and the right of another; `linked` names those parts, and
    the others are left out. With `linked=None` all are kept.
    """

    def __init__(
        self,
        concepts: Sequence[Term] = (THING, NOTHING),
        roles: Sequence[str] = (),
        linked: Collection[Term] | None = None,
    ) -> None:
        self.concepts: dict[Term, int] = {concept: i for i, concept in enumerate(concepts)}
        self.roles = {role: i for i, role in enumerate(roles)}
        self.rows: dict[str, list[tuple[int, ...]]] = {form: [] for form in FORMS}
        self.linked = linked
        self.opaque_left: set[Term] = set()
        self.opaque_right: set[Term] = set()
        self.defined: dict[tuple[Term, bool], tuple[int, frozenset[str]]] = {}
        self._lost: set[str] = set()
        self._said = False

    def concept(self, key: Term) -> int:
        return self.concepts.setdefault(key, len(self.concepts))

    def role(self, iri: str) -> int:
        if iri == BOTTOM_ROLE and iri not in self.roles:
            self.rows["nf4"].append((len(self.roles), TOP, BOTTOM))
        return self.roles.setdefault(iri, len(self.roles))

    def add(self, axiom: Compound) -> Loss | None:
        self._lost, self._said = set(), False
        pairs = inclusions(axiom)
        if pairs is None:
            self._add_role_axiom(axiom)
        for sub, sup in pairs or ():
            self._include(sub, sup)
        if not self._lost:
            return None
        return Loss(axiom, "weakened" if self._said else "dropped", ", ".join(sorted(self._lost)))

    def add_all(self, axioms: Iterable[Compound]) -> list[Loss]:
        """Most axioms are A ⊑ B or A ⊑ ∃r.B, which are normal forms already."""
        concept, losses = self.concept, []
        pairs, links = self.rows["nf1"], self.rows["nf3"]
        for axiom in axioms:
            if axiom[0] == SUBCLASS and type(axiom[1]) is str:
                _, sub, sup = axiom
                if type(sup) is str and sub != sup and sub != NOTHING and sup != THING:
                    pairs.append((concept(sub), concept(sup)))
                    continue
                if sup[0] == SOME and sup[1] in self.roles and sup[1] != TOP_ROLE and type(sup[2]) is str:
                    links.append((concept(sub), self.roles[sup[1]], concept(sup[2])))
                    continue
            if loss := self.add(axiom):
                losses.append(loss)
        return losses

    def below(self, term: Term) -> int:
        """A concept H with H ⊑ term, to stand for `term` on the right of an inclusion."""
        return self._name(term, right=True)

    def above(self, term: Term) -> int:
        """A concept H with term ⊑ H, to stand for `term` on the left of an inclusion."""
        return self._name(term, right=False)

    def helper_name(self, term: Term) -> str:
        return HELPER + digest(term)

    def _name(self, term: Term, right: bool) -> int:
        if isinstance(term, str) or _atomic(term := respelt(term)):
            return self.concept(term)
        if (term, right) not in self.defined:
            outer, said, self._lost = self._lost, self._said, set()
            helper = self.concept(self.helper_name(term))
            self._right(helper, term) if right else self._left(term, helper)
            self.defined[term, right] = helper, frozenset(self._lost)
            self._lost, self._said = outer, said
        helper, lost = self.defined[term, right]
        self._lost |= lost
        return helper

    def _emit(self, form: str, *row: int) -> None:
        self._said = True
        if form == "nf1" and (row[0] in (row[1], BOTTOM) or row[1] == TOP):
            return
        self.rows[form].append(row)

    def _include(self, sub: Term, sup: Term) -> None:
        if isinstance(sub, str):
            self._right(self.concept(sub), sup)
        elif self._never_derived(sub):
            self._opaque(sub, self.opaque_left)
        elif _atomic(sup):
            self._left(sub, self.concept(sup))
        else:
            self._right(self.above(sub), sup)

    def _never_derived(self, term: Term) -> bool:
        """Whether nothing can be found to be under `term`, since it needs an unlinked opaque part."""
        if self.linked is None or isinstance(term, str) or term in self.linked:
            return False
        match respelt(term):
            case str() | ("ObjectOneOf" | "ObjectUnionOf", *_):
                return False
            case "ObjectIntersectionOf", *parts:
                return any(map(self._never_derived, parts))
            case "ObjectSomeValuesFrom", str(), filler:
                return self._never_derived(filler)
            case simple:
                return simple not in self.linked

    def _right(self, sub: int, term: Term) -> None:
        """sub ⊑ term"""
        if isinstance(term, str) or _atomic(term := respelt(term)):
            return self._emit("nf1", sub, self.concept(term))
        match term:
            case "ObjectSomeValuesFrom", str(role), filler:
                return self._emit("nf3", sub, self._role_in_use(role), self.below(filler))
            case "ObjectIntersectionOf", *parts:
                for part in parts:
                    self._right(sub, part)
                return None
            case "ObjectComplementOf", other:
                self._emit("disjoint", sub, self.above(other))
                if (helper := self._opaque_helper(term, self.opaque_right)) is not None:
                    self._emit("nf1", sub, helper)
                return None
            case "ObjectAllValuesFrom", str(role), filler if sub == TOP:
                return self._emit("range", self._role_in_use(role), self.below(filler))
            case "ObjectMinCardinality" | "ObjectExactCardinality", _, str(role), filler:
                self._right(sub, (SOME, role, filler))
            case "ObjectHasSelf", str(role):
                self._emit("nf3", sub, self._role_in_use(role), sub)
            case ("DataHasValue" | "DataSomeValuesFrom", role, data) if data != _LITERALS:
                self._right(sub, ("DataSomeValuesFrom", role, _LITERALS))
            case ("DataMinCardinality" | "DataExactCardinality", count, role, data) if count:
                self._right(sub, ("DataSomeValuesFrom", role, data))
        if (helper := self._opaque(term, self.opaque_right)) is not None:
            self._emit("nf1", sub, helper)
        return None

    def _left(self, term: Term, sup: int) -> None:
        """term ⊑ sup"""
        term = respelt(term)
        if _atomic(term):
            return self._emit("nf1", self.concept(term), sup)
        match term:
            case "ObjectSomeValuesFrom", str(role), filler:
                return self._emit("nf4", self._role_in_use(role), self.above(filler), sup)
            case "ObjectIntersectionOf", *others, last:
                pair = self._conjunction(others), self.above(last)
                return self._emit("disjoint", *pair) if sup == BOTTOM else self._emit("nf2", *pair, sup)
            case "ObjectUnionOf" | "ObjectOneOf" as head, *parts:
                for part in parts:
                    self._left(nominal(part) if head == ONE_OF else part, sup)
                helper = self._opaque_helper(term, self.opaque_left)
            case _:
                helper = self._opaque(term, self.opaque_left)
        return None if helper is None else self._emit("nf1", helper, sup)

    def _conjunction(self, parts: Sequence[Term]) -> int:
        """A concept above the intersection of `parts`, halved so that recursion stays shallow."""
        if len(parts) == 1:
            return self.above(parts[0])
        if len(parts) <= 8:
            return self.above(make(AND, parts))
        half = len(parts) // 2
        return self.above((AND, make(AND, parts[:half]), make(AND, parts[half:])))

    def _opaque(self, term: Term, side: set[Term]) -> int | None:
        """Record that `term` is not understood."""
        if term[0] in (AND, SOME) and self._never_derived(term) and not isinstance(term[1], tuple):
            for part in term[2:] if term[0] == SOME else term[1:]:
                if self._never_derived(part):
                    self._opaque(respelt(part), side)
            return None
        self._lost.add(INVERSE if term[0] == SOME else term[0])
        return self._opaque_helper(term, side)

    def _opaque_helper(self, term: Term, side: set[Term]) -> int | None:
        side.add(term)
        if self.linked is None or term in self.linked:
            return self.concept(HELPER + digest(term))
        return None

    def _role_in_use(self, iri: str) -> int:
        if iri == TOP_ROLE:
            self._lost.add("owl:topObjectProperty")
        return self.role(iri)

    def _add_role_axiom(self, axiom: Compound) -> None:
        role = self._role_in_use
        match axiom:
            case "SubObjectPropertyOf", _, sup if sup == TOP_ROLE:
                pass
            case "SubObjectPropertyOf", str(sub), str(sup):
                self._emit("subrole", role(sub), role(sup))
            case "SubObjectPropertyOf", (head, *chain), str(sup) if head == CHAIN and all(
                isinstance(link, str) for link in chain
            ):
                self._chain(chain, sup)
            case "EquivalentObjectProperties", *roles:
                names = [name for name in roles if isinstance(name, str)]
                self._lost |= {INVERSE} if len(names) < len(roles) else set()
                for sub, sup in itertools.permutations(names, 2):
                    self._emit("subrole", role(sub), role(sup))
            case "TransitiveObjectProperty", str(name) | (_, name):
                self._chain([name, name], name)
            case "ReflexiveObjectProperty", str(name) | (_, name):
                self._emit("reflexive", role(name))
            case ("ObjectPropertyRange", str(name), cls) | ("ObjectPropertyDomain", (_, name), cls):
                self._emit("range", role(name), self.below(cls))
            case _:
                self._lost.add(INVERSE if axiom[0] == "SubObjectPropertyOf" else axiom[0])

    def _chain(self, chain: Sequence[str], sup: str) -> None:
        """r ∘ s ∘ t ⊑ u becomes r ∘ s ⊑ h and h ∘ t ⊑ u."""
        if len(chain) > MAX_CHAIN:
            raise LimitError(
                f"the property chain of <{sup}> has {len(chain):,} links; the limit is {MAX_CHAIN}"
            )
        left = self._role_in_use(chain[0])
        if len(chain) == 1:
            self._emit("subrole", left, self.role(sup))
        for end in range(2, len(chain) + 1):
            whole = self.role(sup if end == len(chain) else HELPER + digest((CHAIN, *chain[:end])))
            self._emit("chain", left, self._role_in_use(chain[end - 1]), whole)
            left = whole

    def add_universal_role(self) -> None:
        """What EL++ can say about the universal role."""
        if (top := self.roles.get(TOP_ROLE)) is not None:
            self.rows["subrole"] += [(role, top) for role in self.roles.values() if role != top]
            self.rows["nf3"] += [(TOP, top, i) for c, i in self.concepts.items() if c[0] == ONE_OF]
            self._emit("reflexive", top)
            self._emit("chain", top, top, top)

    def finish(self) -> NormalForms:
        """Sort names and rows, so that the order of the axioms leaves no trace."""
        keys = list(self.concepts)[2:]
        concepts: list[Term] = [THING, NOTHING, *sorted(k for k in keys if isinstance(k, str))]
        concepts += sorted(k for k in keys if isinstance(k, tuple))
        roles = sorted(self.roles)
        renumber = {
            "c": np.argsort(np.array([self.concepts[c] for c in concepts], dtype=np.int64)),
            "r": np.argsort(np.array([self.roles[r] for r in roles], dtype=np.int64)),
        }
        arrays = {}
        for form, columns in FORMS.items():
            rows = np.fromiter(itertools.chain.from_iterable(self.rows[form]), np.int64).reshape(
                -1, len(columns)
            )
            for column, kind in enumerate(columns):
                rows[:, column] = renumber[kind][rows[:, column]]
            if form in ("nf2", "disjoint"):
                rows[:, :2].sort(axis=1)
            arrays[form] = _distinct(rows)
        return NormalForms(concepts, roles, arrays)


def normalize(
    axioms: Collection[Compound],
    classes: Iterable[str] = (),
    roles: Iterable[str] = (),
    individuals: Iterable[str] = (),
    *,
    all_opaque: bool = False,
) -> Normalization:
    """Normalise `axioms`. The names given are kept even if no normal form uses them.

    `all_opaque` keeps every part outside EL++ as a helper, for questions that mention such a part.
    """
    with paused_gc():
        normalizer = Normalizer()
        losses = normalizer.add_all(axioms)
        if not all_opaque and (normalizer.opaque_left or normalizer.opaque_right):
            # Only now is it known which opaque parts matter.
            normalizer = Normalizer(linked=normalizer.opaque_left & normalizer.opaque_right)
            losses = normalizer.add_all(axioms)
        for cls in classes:
            normalizer.concept(cls)
        for individual in individuals:
            normalizer.concept(nominal(individual))
        for role in set(roles) - {TOP_ROLE, BOTTOM_ROLE}:
            normalizer.role(role)
        normalizer.add_universal_role()
        losses.sort(key=lambda loss: (loss.fate, loss.reason, *names_in(loss.axiom)))
        return Normalization(normalizer.finish(), len(axioms), losses)


def extended(forms: NormalForms, axioms: Collection[Compound]) -> Normalization:
    """`forms` and the normal forms of more axioms, over new ids. The losses are those of `axioms`."""
    with paused_gc():
        normalizer = Normalizer(forms.concepts, forms.roles)
        normalizer.rows = {form: list(map(tuple, rows.tolist())) for form, rows in forms.rows.items()}
        losses = normalizer.add_all(axioms)
        normalizer.add_universal_role()
        return Normalization(normalizer.finish(), len(axioms), losses)
