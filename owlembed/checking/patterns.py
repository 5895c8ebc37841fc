"""Holds a class's axioms against what its wording stands for in the ontology's other terms."""

from collections.abc import Iterator

from owlembed.changes import Basis, Reason
from owlembed.checking.cues import Cues, Place, Pointer
from owlembed.checking.doubts import Doubt
from owlembed.checking.hierarchy import IS_A, Link
from owlembed.checking.problems import counted
from owlembed.logic.terms import SUBCLASS
from owlembed.ontology.own_terms import namespace_of
from owlembed.text.language import CONNECTIVES, quote, spaced

FEWEST_PRECEDENTS = 4
_LEAST_SCORE, _LEAST_AGREEMENT, _SUREST_GENUS = 0.75, 0.7, 0.9
_AFTER_NOUN = CONNECTIVES - {"to", "from"}
_GENUS_PRIOR = 2
"""How many terms' worth the ontology's record weighs beside one genus's own."""
_BY_SYNONYM, _AGAINST_DEFINITION = 0.88, 0.85
"""What a score is multiplied by if the name is only a synonym, or if the definition has another head."""


class Patterns:
    def __init__(self, cues: Cues) -> None:
        self.cues, self.hierarchy, self.wordings = cues, cues.hierarchy, cues.wordings
        self.render = cues.hierarchy.ontology.render

    def doubts(self, cls: str) -> Iterator[Doubt]:
        found = [doubt for pointer in self.cues.pointers(cls) if (doubt := self._broken(cls, pointer))]
        # A label that ends in a class's name has two cues, which are one piece of evidence.
        found.sort(key=lambda doubt: doubt.score)
        strongest = {(doubt.better, doubt.reasons[0].basis): doubt for doubt in found}
        proposed = {doubt.better for doubt in found if doubt.proposed}
        for doubt in strongest.values():
            others = proposed - {doubt.better}
            if doubt.stated or not any(self.hierarchy.implies(other, doubt.better) for other in others):
                yield doubt

    def _reliability(self, cls: str, pointer: Pointer, role: str) -> float:
        """How surely a cue stands for a role, by the other terms that have it."""
        usage = self.cues.usage(pointer.cue)
        keeping = usage.by_role.get(role, [])
        if pointer.cue.place == Place.GENUS and not pointer.cue.after:
            following = self.wordings.parsed[cls].definition[pointer.phrase.end :][:1]
            own = pointer.target in self.hierarchy.ontology.own_classes
            if not keeping and not (own and _AFTER_NOUN.issuperset(following)):
                return 0.0  # often an adjective: "An immature, nucleated cell", "Open to view"
            expected = len(keeping) + _GENUS_PRIOR * self.cues.genus_share
            return _SUREST_GENUS * expected / (len(usage.users) - 1 + _GENUS_PRIOR)
        namespaces = {namespace_of(usage.users[other]) for other in keeping}
        if len(keeping) < FEWEST_PRECEDENTS or namespace_of(pointer.target) not in namespaces:
            return 0.0
        return len(keeping) / len(usage.users)

    def _score(self, cls: str, pointer: Pointer, role: str) -> float:
        score, own = self._reliability(cls, pointer, role), self.wordings.parsed[cls]
        if pointer.name != self.wordings.parsed[pointer.target].label:
            score *= _BY_SYNONYM
        if role == IS_A and pointer.cue.place != Place.GENUS:
            if not self._plainly_a_kind(cls, pointer):
                return 0.0
            if own.definition and own.genus_words[-1:] != pointer.name[-1:]:
                score *= _AGAINST_DEFINITION
        return score

    def _broken(self, cls: str, pointer: Pointer) -> Doubt | None:
        """The term lacks the link that its cue stands for in other terms."""
        hierarchy, target = self.hierarchy, pointer.target
        if hierarchy.is_under(cls, target) or hierarchy.is_under(target, cls):
            return None
        role = IS_A if pointer.cue.target else self.cues.usage(pointer.cue).role
        if role is None or role in (roles := hierarchy.roles_between(cls, target)):
            return None
        if (score := self._score(cls, pointer, role)) < _LEAST_SCORE:
            return None
        if any(hierarchy.holds(cls, Link(role, other)) for other in self.wordings.bearers(pointer.name)):
            return None
        better = Link(role, target)
        stated = self._with_another_role(cls, pointer, role) if roles else self._displaced(cls, better)
        if roles and not stated:
            return None
        # What clashes with the better link may be the very one that it is to replace.
        verdict = hierarchy.ontology.check((SUBCLASS, cls, better.expression))
        if verdict != "new" and not (stated and verdict == "incoherent"):
            return None
        reason = self._reason(cls, pointer, role)
        if reason.basis == Basis.DEFINITION and (other := self._named_instead(cls, better)):
            text = f"its label and axioms agree on {self.render(other)}, so the definition may be wrong"
            return Doubt(cls, None, better, score, (reason, Reason(Basis.NAME, text)), proposed=False)
        return Doubt(cls, stated, better, score, (reason,))

    def _named_instead(self, cls: str, link: Link) -> str | None:
        """'artery', for a 'thymic artery' that is under it but is defined as "A vein that …"."""
        hierarchy, parsed = self.hierarchy, self.wordings.parsed
        name, label = set(parsed[link.target].label), set(parsed[cls].label)
        if link.role == IS_A:  # a 'hinge joint' may well be a 'synovial joint' too
            heads = (pointer for pointer in self.cues.pointers(cls) if pointer.cue.place == Place.HEAD)
            rivals = [p.target for p in heads if p.name[-1] not in name and hierarchy.is_under(cls, p.target)]
        else:
            stated = (other.target for other in self.wordings.links(cls) if other.role == link.role)
            rivals = [other for other in stated if label & (set(parsed[other].label) - name)]
        return next((other for other in rivals if hierarchy.are_siblings(other, link.target)), None)

    def _plainly_a_kind(self, cls: str, pointer: Pointer) -> bool:
        """Both cues of a label's head must agree: a 'presumptive gut' is no gut, though most '… gut' are."""
        if pointer.cue.place == Place.DEFINITION:
            return False
        for other in self.cues.pointers(cls):
            if other.target == pointer.target and other.cue.place in (Place.HEAD, Place.LABEL):
                usage = self.cues.usage(other.cue)
                if len(usage.by_role.get(IS_A, ())) < _LEAST_AGREEMENT * (len(usage.users) - 1):
                    return False
        return True

    def _with_another_role(self, cls: str, pointer: Pointer, role: str) -> Link | None:
        """A stated link to the target whose role no other term with the cue has."""
        by_role = self.cues.usage(pointer.cue).by_role
        for link in self.wordings.links(cls):
            if link.target == pointer.target and role != IS_A and by_role.get(link.role) == [cls]:
                return link
        return None

    def _displaced(self, cls: str, better: Link) -> Link | None:
        """The stated link that the better one is to replace: one that the term's wording has no word for."""
        hierarchy, wordings = self.hierarchy, self.wordings
        rivals = [link for link in self.wordings.links(cls) if link.role == better.role]
        for link in rivals:
            if hierarchy.roles_between(better.target, link.target):
                continue  # true, if not the whole truth
            said = wordings.share_said(cls, link.target)
            if link.role == IS_A:  # a second parent may be just as true
                naming, others = wordings.echo(cls, link.target)
                if len(rivals) == 1 and said <= 0.5 and naming >= max(FEWEST_PRECEDENTS, 0.9 * others):
                    return link
                continue
            siblings = hierarchy.parents(link.target) & hierarchy.parents(better.target)
            if (siblings and said < 1) or (len(rivals) == 1 and said == 0):
                return link
        return None

    def _reason(self, cls: str, pointer: Pointer, role: str) -> Reason:
        cue, written = pointer.cue, self.wordings.written[cls]
        usage = self.cues.usage(cue)
        keeping = usage.by_role.get(role, [])
        count = f"{len(keeping):,} of {counted(len(usage.users) - 1, 'other term')}"
        if cue.place == Place.GENUS:
            words = quote(written.definition, *pointer.phrase)
            if keeping:
                record = f"that is a superclass of {count} defined so"
            else:
                record = (
                    f"{self.cues.genus_share:.0%} of the terms here are under the class that opens theirs"
                )
            return Reason(Basis.DEFINITION, f'its definition opens "{words}", and {record}', quote=words)
        example = self.render((SUBCLASS, keeping[0], Link(role, usage.users[keeping[0]]).expression))
        if cue.place == Place.DEFINITION:
            words = quote(written.definition, *pointer.phrase)
            text = f'its definition says "{words}", and {count} defined so have an axiom like {example}'
            return Reason(Basis.DEFINITION, text, quote=words)
        label, (start, end) = spaced(written.label), pointer.phrase
        if cue.place == Place.HEAD:
            frame = f"… {quote(label, start, end)}"
        else:
            frame = f"{quote(label, 0, start)} … {quote(label, end, end + len(cue.after))}".strip()
        return Reason(Basis.PATTERN, f'{count} named "{frame}" have an axiom like {example}')
