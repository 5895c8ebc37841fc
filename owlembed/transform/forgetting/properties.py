"""What the property axioms say about the kept properties."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import permutations, product
from math import prod

from owlembed.logic.expressions import mentions
from owlembed.logic.normalize import normalize
from owlembed.logic.roles import RoleBox
from owlembed.logic.terms import CHAIN, HELPER, Compound, digest
from owlembed.transform.forgetting.hierarchy import Hierarchy

Word = tuple[str, ...]
SUBPROPERTY = "SubObjectPropertyOf"


def property_rules(axiom: Compound) -> list[tuple[Word, str]] | None:
    """The axiom as inclusions r₁ ∘ … ∘ rₙ ⊑ s, with n = 0 for reflexivity; None if it is not those."""
    match axiom:
        case "SubObjectPropertyOf", sub, str(sup):
            word = sub[1:] if sub[0] == CHAIN else (sub,)
            return [(word, sup)] if all(isinstance(link, str) for link in word) else None
        case "EquivalentObjectProperties", *roles if all(isinstance(role, str) for role in roles):
            return [((sub,), sup) for sub, sup in permutations(roles, 2)]
        case "TransitiveObjectProperty", str(role) | (_, role):
            return [((role, role), role)]
        case "ReflexiveObjectProperty", str(role) | (_, role):
            return [((), role)]
    return None


def _axiom(word: Word, role: str) -> Compound:
    if word in ((), (role, role)):
        return ("TransitiveObjectProperty" if word else "ReflexiveObjectProperty", role)
    return (SUBPROPERTY, (CHAIN, *word) if word[1:] else word[0], role)


class Properties:
    def __init__(self, axioms: Iterable[Compound], hidden: Set[str]) -> None:
        self.hidden = hidden
        self.rules = sorted({rule for axiom in axioms for rule in property_rules(axiom) or ()})
        forms = normalize([_axiom(*rule) for rule in self.rules]).forms
        reflexive = {forms.roles[role] for role in RoleBox(forms).reflexive}
        pairs = [
            (link, role)
            for word, role in self.rules
            for i, link in enumerate(word)
            if reflexive.issuperset(word[:i] + word[i + 1 :])
        ]
        self.hierarchy = Hierarchy(pairs, hidden)
        self.chains = [rule for rule in self.rules if len(rule[0]) != 1]
        self.broken = [(word, role) for word, role in self.chains if mentions(("", role, *word), hidden)]
        """The chains that name a hidden property."""
        self.prefixes = {
            HELPER + digest((CHAIN, *word[:end])) if end > 1 else word[0]: word[:end]
            for word, _ in self.chains
            for end in range(1, len(word))
        }
        """The beginnings of chains, by the role that stands for each in the normal forms."""

    def _choices(self, word: Sequence[str]) -> list[list[str]]:
        return [self.hierarchy.nearest(link, up=False) for link in word]

    def spellings(self, word: Sequence[str]) -> Iterator[Word]:
        """The chains of kept properties that are under this one, link by link."""
        return product(*self._choices(word))

    def irremovable(self, tested: Set[str], budget: int) -> set[str]:
        """The hidden properties that kept ones imply through a chain, and that something depends on.

        `tested` are the properties with a range or on the left of an inclusion.
        """
        implied = {role for word, sup in self.rules for role in (*word, sup)} - self.hidden
        useful, count = implied | tested, 0
        while count != (count := len(implied) + len(useful)):
            implied |= {role for word, role in self.rules if implied.issuperset(word)}
            useful |= {link for word, role in self.rules if role in useful for link in word}
        needed = {*tested, *(link for word, role in self.chains if role in useful for link in word)}
        found = set()
        for word, role in self.broken:
            if implied.issuperset(word) and needed & self.hidden & {role, *self.hierarchy.ancestors(role)}:
                found.add(role)
            if prod(max(1, len(choices)) for choices in self._choices(word)) > budget:
                found.update(word)
        return found & self.hidden

    def kept_axioms(self) -> set[Compound]:
        """What takes the place of the rules that name a hidden property."""
        rules: list[tuple[Word, str]] = [((sub,), sup) for sub, sup in self.hierarchy.bridges()]
        for word, role in self.broken:
            rules += product(self.spellings(word), self.hierarchy.nearest(role, up=True))
        return {_axiom(*rule) for rule in rules}
