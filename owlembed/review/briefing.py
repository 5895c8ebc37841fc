"""What a reviewer is shown of a finding: in the page, the workbook, the terminal and the server alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from owlembed.changes import Action, Basis, Change, Finding, NewTerm, Reason
from owlembed.logic.expressions import conjuncts
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, THING, Compound, Term, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import one_line
from owlembed.review.notation import sides
from owlembed.review.sentences import Phrasing, Words, plain, spaced
from owlembed.suggestions.results import Duplicate

_LARGEST_BRANCH = 1 / 3
"""The share of an ontology's classes above which a class is too broad to tell rows apart."""

Duplicates = Mapping[NewTerm, Sequence[Duplicate]]


class Mark(StrEnum):
    NONE = ""
    FOR = "for"
    AGAINST = "against"


class Passage(NamedTuple):
    """A stretch of a text definition, marked if a reason quotes it."""

    text: str
    mark: Mark = Mark.NONE


@dataclass(frozen=True)
class TermCard:
    iri: str
    label: str
    curie: str
    passages: tuple[Passage, ...]
    synonyms: tuple[str, ...]
    parents: tuple[str, ...]
    """The named classes that it is stated to be under."""
    relations: tuple[str, ...]
    """Whatever else is stated of it, in words."""
    is_new: bool
    is_obsolete: bool

    @property
    def definition(self) -> str:
        return "".join(passage.text for passage in self.passages)

    @property
    def link(self) -> str:
        """Other schemes, such as `javascript:` and `file:`, are not safe to follow."""
        return self.iri if re.fullmatch(r"(?i)https?://[^\s\x00-\x1f]+", self.iri) else ""


class Fate(StrEnum):
    """What the change does to an edge, in the order in which edges are drawn."""

    KEPT = "kept"
    REDUNDANT = "redundant"
    REMOVED = "removed"
    DEFINING = "defining"
    """Stated already, and made part of a logical definition."""
    PROPOSED = "proposed"


class Edge(NamedTuple):
    """From the subject up to a parent, or over a property to a filler."""

    relation: str
    target: str
    fate: Fate
    above: tuple[str, ...] = ()
    """The parents of a proposed target."""

    @property
    def text(self) -> str:
        return self.target if self.relation == IS_A else f"{self.relation} {self.target}"


IS_A = "is a"


class Alternative(NamedTuple):
    change: Change
    sentence: Words
    manchester: str
    terms: tuple[TermCard, ...]
    """Those that the finding itself does not name."""


class Case(NamedTuple):
    """A finding's reasons as text, each group with its best first."""

    supporting: list[str]
    opposing: list[str]
    consequences: list[str]

    @classmethod
    def of(cls, finding: Finding) -> "Case":
        case = cls([], [], [])
        for reason in finding.reasons:
            if reason.against:
                case.opposing.append(reason.text)
            elif reason.basis == Basis.CONSEQUENCE:
                case.consequences.append(reason.text)
            elif reason.text:
                case.supporting.append(reason.text)
        return case


@dataclass(frozen=True)
class Briefing:
    finding: Finding
    sentence: Words
    text: str
    """The change in Manchester syntax, with its verb unless it adds an axiom."""
    manchester: str
    """The change's axiom as a reviewer would type it, to start a correction from."""
    subject: TermCard | None
    """None for an axiom that is about no one term."""
    others: tuple[TermCard, ...]
    edges: tuple[Edge, ...]
    alternatives: tuple[Alternative, ...]
    branch: str
    duplicates: tuple[TermCard, ...]
    """The existing terms that a new one may be."""

    @property
    def terms(self) -> tuple[TermCard, ...]:
        return (self.subject, *self.others) if self.subject else self.others

    @property
    def kind(self) -> str:
        return "new term" if self.finding.change.new_terms else str(self.finding.kind)

    @property
    def tier(self) -> str:
        return str(self.finding.tier or ("weak" if self.finding.weak else ""))

    @property
    def replaced(self) -> list[str]:
        """The stated parents and relations that the new axiom replaces or makes redundant."""
        if not self.finding.change.added:
            return []
        return [edge.text for edge in self.edges if edge.fate in (Fate.REDUNDANT, Fate.REMOVED)]

    @property
    def case(self) -> Case:
        return Case.of(self.finding)


def marked(definition: str, reasons: Iterable[Reason]) -> tuple[Passage, ...]:
    """Where quotes overlap, the one that speaks against the change shows."""
    marks = [Mark.NONE] * len(definition)
    for reason in sorted(reasons, key=lambda reason: reason.against):
        if quote := one_line(reason.quote):
            whole_words = re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", definition)
            start = whole_words.start() if whole_words else definition.find(quote)
            if start >= 0:
                marks[start : start + len(quote)] = [Mark.AGAINST if reason.against else Mark.FOR] * len(
                    quote
                )
    passages, start = [], 0
    for mark, run in groupby(marks):
        end = start + len(list(run))
        passages.append(Passage(definition[start:end], mark))
        start = end
    return tuple(passages)


def superclasses_in(axiom: Compound | None) -> tuple[str | None, list[Term]]:
    """The term that an axiom is about, and each class that it puts that term under."""
    if axiom is None or axiom[0] == "DisjointClasses":
        return None, []
    if axiom[0] == "Declaration":
        return axiom[1][1], []
    match sides(axiom):
        case str(subject), said:
            return subject, list(conjuncts(said))
    return None, []


class Briefer:
    """Keeps the indexes of one ontology that briefings need."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._phrasing = Phrasing(ontology)

    @cached_property
    def axioms_about(self) -> dict[str, list[Compound]]:
        about = defaultdict(list)
        for axiom in self.ontology.axioms:
            subject, _ = superclasses_in(axiom)
            if subject:
                about[subject].append(axiom)
        return dict(about)

    def stated(self, iri: str) -> list[Term]:
        """The classes that a term is stated to be under, the named ones first."""
        found = {sup for axiom in self.axioms_about.get(iri, ()) for sup in superclasses_in(axiom)[1]}
        return sorted(found, key=lambda sup: (not isinstance(sup, str), repr(sup)))

    def _parents(self, iri: str) -> tuple[str, ...]:
        return tuple(self._phrasing.label(sup) for sup in self.stated(iri) if isinstance(sup, str))

    @cached_property
    def _sizes(self) -> Counter[int]:
        """How many of the ontology's own classes are under each concept."""
        ontology = self.ontology
        above, concepts, own = ontology.reasoner.above, ontology.forms.concepts, ontology.own_classes
        live = (c for c in np.flatnonzero(ontology.eligible).tolist() if concepts[c] in own)
        return Counter(chain.from_iterable(above[c] for c in live))

    def branch(self, iri: str) -> str:
        """The label of the term's broadest ancestor that is not too broad, or else of its narrowest."""
        ontology = self.ontology
        concepts, ids, eligible = ontology.forms.concepts, ontology.forms.concept_ids, ontology.eligible
        if iri not in ids or not eligible[ids[iri]]:
            return ""
        most = _LARGEST_BRANCH * self._sizes[ids[THING]]
        ancestors = [c for c in ontology.reasoner.above[ids[iri]] if 0 <= c < len(concepts) and eligible[c]]
        groups = [c for c in ancestors if self._sizes[c] > 1] or ancestors
        if narrow := [c for c in groups if self._sizes[c] <= most]:
            best = max(narrow, key=lambda c: (concepts[c] in ontology.own_classes, self._sizes[c], -c))
        else:
            best = min(groups, key=lambda c: (self._sizes[c], c))
        return self._phrasing.label(str(concepts[best]))

    def card(self, iri: str, reasons: Sequence[Reason] = (), new_term: NewTerm | None = None) -> TermCard:
        if new_term:
            passages = marked(one_line(new_term.definition), reasons)
            synonyms = tuple(map(one_line, new_term.synonyms))
            return TermCard(iri, one_line(new_term.label), "", passages, synonyms, (), (), True, False)
        names = self.ontology.names
        definitions = [marked(text, reasons) for text in names.definitions.get(iri, ())]
        restrictions = [sup for sup in self.stated(iri) if not isinstance(sup, str)]
        return TermCard(
            iri=iri,
            label=names.label(iri),
            curie=names.curie(iri) or iri,
            passages=max(definitions, key=lambda passages: any(p.mark for p in passages), default=()),
            synonyms=tuple(names.synonyms.get(iri, ())),
            parents=self._parents(iri),
            relations=tuple(plain(self._phrasing.predicate(sup)) for sup in restrictions),
            is_new=False,
            is_obsolete=iri in names.obsolete,
        )

    def _terms(self, change: Change) -> list[str]:
        """The classes and individuals that a change names."""
        entities, new = self.ontology.entities, {term.iri for term in change.new_terms}
        named = dict.fromkeys(chain(names_in(change.axiom), names_in(change.old)))
        return [i for i in named if i != THING and (i in new or i in entities["C"] or i in entities["I"])]

    def _edge(self, sup: Term, fate: Fate, phrasing: Phrasing) -> Edge:
        match sup:
            case "ObjectSomeValuesFrom" | "ObjectHasValue", str(role), target:
                relation = spaced(phrasing.label(role))
            case _:
                relation, target = IS_A, sup
        above = self._parents(target) if fate == Fate.PROPOSED and isinstance(target, str) else ()
        return Edge(relation, plain(phrasing.noun(target)), fate, above)

    def _edges(self, subject: str, change: Change, phrasing: Phrasing) -> tuple[Edge, ...]:
        added, removed = superclasses_in(change.added)[1], superclasses_in(change.removed)[1]
        fates = dict.fromkeys(self.stated(subject), Fate.KEPT)
        proposed = [sup for sup in added if sup not in fates]
        for sup in fates:
            if sup in removed and sup not in added:
                fates[sup] = Fate.REMOVED
            elif sup in added and change.axiom[0] == EQUIVALENT:
                fates[sup] = Fate.DEFINING
            elif self._is_made_redundant((SUBCLASS, subject, sup), change.added):
                fates[sup] = Fate.REDUNDANT
        fates |= dict.fromkeys(proposed, Fate.PROPOSED)
        ordered = sorted(fates, key=lambda sup: list(Fate).index(fates[sup]))
        return tuple(self._edge(sup, fates[sup], phrasing) for sup in ordered)

    def _is_made_redundant(self, stated: Compound, added: Compound | None) -> bool:
        """Whether a stated parent is over a new one."""
        match stated, added:
            case (_, _, str(old)), ("SubClassOf", _, str(new)) if (
                old != new and stated in self.ontology.axioms
            ):
                return self.ontology.reasoner.follows((SUBCLASS, new, old))
        return False

    def _alternative(self, change: Change, shown: list[str], new_terms: tuple[NewTerm, ...]) -> Alternative:
        phrasing = Phrasing(self.ontology, (*new_terms, *change.new_terms))
        terms = [iri for iri in self._terms(change) if iri not in shown]
        cards = tuple(self.card(iri, new_term=phrasing.new_terms.get(iri)) for iri in terms)
        return Alternative(change, phrasing.sentence(change), phrasing.manchester(change.axiom), cards)

    def brief(self, finding: Finding, duplicates: Sequence[Duplicate] = ()) -> Briefing:
        change = finding.change
        phrasing = Phrasing(self.ontology, change.new_terms)
        subject, _ = superclasses_in(change.axiom)
        terms = self._terms(change)
        cards = {iri: self.card(iri, finding.reasons, phrasing.new_terms.get(iri)) for iri in terms}
        return Briefing(
            finding=finding,
            sentence=phrasing.sentence(change),
            text=phrasing.manchester(change),
            manchester="" if change.action == Action.CREATE else phrasing.manchester(change.axiom),
            subject=cards.get(subject or ""),
            others=tuple(card for iri, card in cards.items() if iri != subject),
            edges=self._edges(subject, change, phrasing) if subject in cards and subject else (),
            # A correction puts an axiom in the place of ours, so only such alternatives can be chosen.
            alternatives=tuple(
                self._alternative(other, terms, change.new_terms)
                for other in finding.alternatives
                if other.added
            ),
            branch=next(filter(None, map(self.branch, terms)), ""),
            duplicates=tuple(self.card(duplicate.iri) for duplicate in duplicates),
        )


def brief(
    findings: Iterable[Finding], ontology: Ontology, duplicates: Duplicates | None = None
) -> list[Briefing]:
    """`duplicates` are those of the requested terms, as in `Suggestions.terms`."""
    briefer, known = Briefer(ontology), duplicates or {}
    return [
        briefer.brief(finding, [found for term in finding.change.new_terms for found in known.get(term, ())])
        for finding in findings
    ]
