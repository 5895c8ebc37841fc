"""Rules that hold a class's axioms against its own label and text definition."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from owlembed.changes import Basis, Reason
from owlembed.checking.cues import Cue, Cues, Place, Pointer
from owlembed.checking.doubts import Doubt
from owlembed.checking.hierarchy import IS_A, Hierarchy, Link
from owlembed.checking.wording import Wordings
from owlembed.logic.terms import SUBCLASS
from owlembed.ontology.own_terms import namespace_of
from owlembed.text.language import FUNCTION_WORDS, noun_phrase, root, roots

_INVERTED = re.compile(r", | \(")
"""Marks a label whose head does not come last, such as 'B cell, human'."""
_FEWEST_PRECEDENTS = 4
_LEAST_SHARE = 0.8
"""Of the terms with a cue, the share that must keep its pattern, counting the term in doubt."""
_GENUS_PRIOR = 2
"""How many terms' worth the ontology's record weighs beside one genus's own."""


class Rules:
    def __init__(self, hierarchy: Hierarchy, wordings: Wordings) -> None:
        self.hierarchy, self.wordings = hierarchy, wordings
        self.cues = Cues(hierarchy, wordings)
        self.render = hierarchy.ontology.render
        self._contrast_counts: dict[tuple[str, str], int] = {}

    def doubts(self, cls: str) -> Iterator[Doubt]:
        if cls not in self.cues.pointers:
            return
        if swapped := list(self._swap(cls)):
            yield from swapped
            return
        yield from self._twins(cls)
        found = [doubt for pointer in self.cues.pointers[cls] if (doubt := self._broken(cls, pointer))]
        # A label that ends in a class's name has two cues, which are one piece of evidence.
        strongest = {(doubt.better, doubt.reasons[0].basis): doubt for doubt in sorted(found, key=lambda d: d.score)}
        yield from strongest.values()

    def _links(self, cls: str) -> list[Link]:
        return [link for link in self.hierarchy.links(cls) if link.target in self.wordings.parsed]

    def _swap(self, cls: str) -> Iterator[Doubt]:
        """'petal vein' is_a petal, part_of vein"""
        label, links = self.wordings.parsed[cls].label, self._links(cls)
        if _INVERTED.search(self.wordings.written[cls].label):
            return
        phrase = noun_phrase(label)
        splits = [(label[cut : phrase.end], label[:cut]) for cut in range(1, len(label))]
        if phrase.end < len(label):
            splits = [(label[: phrase.end], label[phrase.end + 1 :])] if label[phrase.end] == "of" else []
        for head, modifier in splits:
            heads, modifiers = self.wordings.bearers(head), self.wordings.bearers(modifier)
            for parent in (link for link in links if link.role == IS_A and link.target in modifiers):
                for relation in (link for link in links if link.role != IS_A and link.target in heads):
                    if self.hierarchy.is_under(cls, relation.target) or not self._is_genus(cls, relation.target):
                        continue
                    kind, other = self.render(relation.target), self.render(parent.target)
                    text = f"its label makes it a {kind} of a {other}, but its axioms have the two swapped"
                    reasons = (Reason(Basis.NAME, text),)
                    yield Doubt(cls, parent, Link(IS_A, relation.target), 0.97, reasons)
                    yield Doubt(cls, relation, Link(relation.role, parent.target), 0.97, reasons)

    def _is_genus(self, cls: str, head: str) -> bool:
        """Whether the text definition opens with the label's head, or most terms with that head are under it."""
        if any(p.cue.place == Place.GENUS and p.target == head for p in self.cues.pointers[cls]):
            return True
        usage = self.cues.usage(Cue(Place.HEAD, target=head))
        return 2 * len(usage.by_role.get(IS_A, ())) >= len(usage.users) > 0

    @cached_property
    def _stating(self) -> dict[Link, list[str]]:
        """The own classes that state each link."""
        found = defaultdict(list)
        for cls in self.cues.pointers:
            for link in self._links(cls):
                found[link].append(cls)
        return found

    def _twins(self, cls: str) -> Iterator[Doubt]:
        """'left kidney cortex' part_of 'right kidney', where there is a 'left kidney'"""
        hierarchy, parsed = self.hierarchy, self.wordings.parsed
        own = parsed[cls]
        said = own.name_roots | roots(own.definition)
        for link in self._links(cls):
            name = parsed[link.target].label
            unsaid = [word for word in name if root(word) not in said and word not in FUNCTION_WORDS]
            if len(unsaid) != 1 or len(name) == 1:
                continue
            for word in sorted(set(own.label) - set(name) - FUNCTION_WORDS):
                twin_name = tuple(word if part in unsaid else part for part in name)
                twin = self.wordings.named(twin_name)
                if not twin or twin == cls or parsed[twin].label != twin_name:
                    continue
                if hierarchy.roles_between(cls, twin) or hierarchy.roles_between(twin, cls):
                    continue
                pairs = self._contrasts(unsaid[0], word)
                if pairs >= _FEWEST_PRECEDENTS:
                    text = (
                        f'TWIN its label says "{word}" and not "{unsaid[0]}"; {pairs:,} pairs of terms here differ '
                        "in just those words"
                    )
                    yield Doubt(cls, link, Link(link.role, twin), 0.9, (Reason(Basis.NAME, text),))

    def _contrasts(self, first: str, second: str) -> int:
        """How many pairs of labels differ in these two words alone; 0 unless the two keep apart otherwise."""
        if (first, second) not in self._contrast_counts:
            parsed, pairs, crossing, links = self.wordings.parsed, 0, 0, 0
            for cls in self.wordings.with_word(second):
                label = parsed[cls].label
                other = self.wordings.named(tuple(first if word == second else word for word in label))
                pairs += other is not None and other != cls
                for link in self._links(cls):
                    name = parsed[link.target].label
                    links += (first in name) != (second in name)
                    crossing += first in name and second not in name
                crossing += first in label
            self._contrast_counts[first, second] = pairs if crossing <= 1 + links / 50 and links > _FEWEST_PRECEDENTS else 0
        return self._contrast_counts[first, second]

    def _record(self, cls: str, pointer: Pointer) -> tuple[str, float] | None:
        """The role that a cue stands for, and how surely."""
        usage = self.cues.usage(pointer.cue)
        role = IS_A if pointer.cue.target else usage.role
        if role is None:
            return None
        keeping = usage.by_role.get(role, [])
        if pointer.cue.place == Place.GENUS and not pointer.cue.after:
            under, total = self.cues.genus_record
            if not keeping and namespace_of(pointer.target) != namespace_of(cls):
                return None  # often an adjective: "An immature, nucleated cell"
            share = (len(keeping) + _GENUS_PRIOR * under / total) / (len(usage.users) - 1 + _GENUS_PRIOR)
            return role, 0.9 * share
        if len(keeping) < _FEWEST_PRECEDENTS:
            return None
        if namespace_of(pointer.target) not in {namespace_of(usage.users[other]) for other in keeping}:
            return None
        return role, len(keeping) / len(usage.users)

    def _broken(self, cls: str, pointer: Pointer) -> Doubt | None:
        """The term lacks the link that its cue stands for in other terms."""
        hierarchy = self.hierarchy
        if hierarchy.is_under(cls, pointer.target) or hierarchy.is_under(pointer.target, cls):
            return None
        role, score = self._record(cls, pointer) or (IS_A, 0.0)
        if score < _LEAST_SHARE:
            return None
        better = Link(role, pointer.target)
        if any(hierarchy.holds(cls, Link(role, other)) for other in self.wordings.bearers(pointer.name)):
            return None
        if role == IS_A and pointer.cue.place != Place.GENUS and not self._plainly_a_kind(cls, pointer):
            return None
        if hierarchy.roles_between(cls, pointer.target):
            stated = self._with_another_role(cls, pointer, role)
            if not stated:
                return None
        else:
            stated = self._displaced(cls, better)
        verdict = hierarchy.ontology.check((SUBCLASS, cls, better.expression))
        if verdict != "new" and not (stated and verdict == "incoherent"):
            return None
        return Doubt(cls, stated, better, score, (self._reason(cls, pointer, role),))

    def _plainly_a_kind(self, cls: str, pointer: Pointer) -> bool:
        """A 'presumptive gut' is no gut, however many other '… gut' are; and not all '… disc' are one kind."""
        if pointer.cue.place == Place.DEFINITION:
            return False
        for other in self.cues.pointers[cls]:
            if other.target == pointer.target and other.cue.place in (Place.HEAD, Place.LABEL):
                usage = self.cues.usage(other.cue)
                if len(usage.by_role.get(IS_A, ())) < (len(usage.users) - 1) * 0.7:
                    return False
        return True

    def _with_another_role(self, cls: str, pointer: Pointer, role: str) -> Link | None:
        """A stated link to the target whose role no other term with the cue has."""
        by_role = self.cues.usage(pointer.cue).by_role
        for link in self._links(cls):
            if link.target == pointer.target and role != IS_A and by_role.get(link.role) == [cls]:
                return link
        return None

    def _displaced(self, cls: str, better: Link) -> Link | None:
        """The stated link that the better one is to replace: one that the term's wording has no word for."""
        hierarchy, wordings = self.hierarchy, self.wordings
        rivals = [link for link in self._links(cls) if link.role == better.role]
        for link in rivals:
            if hierarchy.roles_between(better.target, link.target):
                continue  # true, if not the whole truth
            said = wordings.share_said(cls, link.target)
            if link.role == IS_A:  # a second parent may be just as true
                others = [other for other in self._stating[link] if other != cls]
                naming = sum(wordings.share_said(other, link.target) == 1 for other in others[:50])
                if said < 1 and len(rivals) == 1 and naming >= max(2, 0.9 * len(others[:50])) and said <= 0.5:
                    return link
                continue
            siblings = hierarchy.parents(link.target) & hierarchy.parents(better.target)
            if (siblings and said < 1) or (len(rivals) == 1 and said == 0):
                return link
        return None

    def _reason(self, cls: str, pointer: Pointer, role: str) -> Reason:
        usage, cue = self.cues.usage(pointer.cue), pointer.cue
        keeping = usage.by_role.get(role, [])
        count = f"{len(keeping):,} of the {len(usage.users) - 1:,} other terms"
        if cue.place == Place.GENUS:
            if keeping:
                record = f"{count} defined so are under {self.render(pointer.target)}"
            else:
                under, total = self.cues.genus_record
                record = f"{under / total:.0%} of the terms here are under the class that opens theirs"
            return Reason(Basis.DEFINITION, f'its definition opens "{pointer.quote}", and {record}', quote=pointer.quote)
        example = self.render((SUBCLASS, keeping[0], Link(role, usage.users[keeping[0]]).expression))
        if cue.place == Place.DEFINITION:
            text = f'its definition says "{pointer.quote}", and {count} with those words follow them, as {example}'
            return Reason(Basis.DEFINITION, text, quote=pointer.quote)
        frame = f"… {pointer.quote}" if cue.place == Place.HEAD else " ".join([*cue.before, "…", *cue.after])
        return Reason(Basis.PATTERN, f'{count} named "{frame}" keep the pattern of {example}')
