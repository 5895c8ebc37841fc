"""Proposes A ≡ G ⊓ ∃r.B for classes with no definition, after the definitions that the ontology has."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from owlembed.changes import UNDECIDED, Basis, Change, Decided, Reason
from owlembed.logic.expressions import conjuncts
from owlembed.logic.normal import Ints
from owlembed.logic.terms import AND, EQUIVALENT, SOME, Compound, Term, make
from owlembed.ranking.patterns import SALT
from owlembed.ranking.sparse import Mask, cells, dot, join, row_entries, sizes
from owlembed.ranking.structure import IS_A
from owlembed.ranking.tables import OntologyTables
from owlembed.suggestions.candidates import Candidate
from owlembed.suggestions.scope import Scope

_COMMON_WORD = 20  # a word is common if one name in this many has it


class _Proposals(NamedTuple):
    """Definitions `class ≡ genus ⊓ ∃role.filler`, a row for each."""

    classes: Ints
    genera: Ints
    roles: Ints
    fillers: Ints

    def take(self, index: Ints | Mask) -> "_Proposals":
        return _Proposals(*(column[index] for column in self))

    def hashes(self) -> Ints:
        return (((self.classes * SALT + self.genera) * SALT + self.roles) * SALT + self.fillers) * SALT


class Definitions:
    """Each array has an entry for each of `proposals`: one definition, as one naming pattern proposes it."""

    def __init__(self, tables: OntologyTables) -> None:
        self.tables = tables
        self.defined, stated = self._stated()
        """For each concept, whether it has a definition of any shape."""
        self.proposals, self.patterns = self._propose(stated)
        classes, genera, roles, fillers = self.proposals

        self.is_stated = np.isin(self.proposals.hashes(), stated.hashes())
        # A pattern's record: of the defined classes that it was tried on, how many it got right.
        self.right = np.bincount(self.patterns, self.is_stated)[self.patterns]
        self.tried = np.bincount(self.patterns, self.defined[classes])[self.patterns]

        has_genus = tables.structure.holds(classes, np.full(len(roles), IS_A), genera)
        has_relation = tables.structure.holds(classes, roles, fillers)
        self.has_both_parts = has_genus & has_relation
        self.spelled_out = self._spelled_out() & self.has_both_parts
        discount = np.where(has_genus, 1, 0.6) * np.where(has_relation, 1, 0.8)
        self.scores = (self.right + np.where(self.spelled_out, 0.8, 0)) / (self.tried + 2) * discount

    def _stated(self) -> tuple[Mask, _Proposals]:
        """Which classes have any definition, and the definitions of this shape, in order."""
        forms = self.tables.forms
        ids, defined, rows = forms.concept_ids, np.zeros(len(forms.concepts), bool), []
        for axiom in self.tables.ontology.axioms:
            if axiom[0] in (EQUIVALENT, "DisjointUnion"):
                defined[[ids[name] for name in axiom[1:] if isinstance(name, str)]] = True
            match axiom:
                case "EquivalentClasses", str(cls), (
                    "ObjectIntersectionOf",
                    str(genus),
                    ("ObjectSomeValuesFrom", str(role), str(filler)),
                ) if role in forms.role_ids:
                    rows.append((ids[cls], ids[genus], forms.role_ids[role], ids[filler]))
        return defined, _Proposals(*np.array(sorted(rows), dtype=np.int64).reshape(-1, 4).T)

    def _propose(self, stated: _Proposals) -> tuple[_Proposals, Ints]:
        """What each pattern proposes, once; and the number of that pattern."""
        framed, frames = self._framed(stated)
        composed, compositions = self._composed()
        proposals = _Proposals(*map(np.concatenate, zip(framed, composed, strict=True)))
        patterns = np.concatenate([frames, compositions])

        classes, genera, _, fillers = proposals
        eligible = self.tables.eligible
        distinct = (classes != genera) & (classes != fillers) & (genera != fillers)
        usable = np.flatnonzero(distinct & eligible[classes] & eligible[genera] & eligible[fillers])
        _, firsts = np.unique(patterns[usable] + proposals.take(usable).hashes(), return_index=True)
        _, numbers = np.unique(patterns[usable[firsts]], return_inverse=True)
        return proposals.take(usable[firsts]), numbers

    def _framed(self, stated: _Proposals) -> tuple[_Proposals, Ints]:
        """'regulation of X': the frame (the words around the filler) decides the genus and the role."""
        lexicon = self.tables.lexicon
        spans = lexicon.name_spans
        # An entry for each name that is found inside a label.
        in_label = lexicon.names.primary[spans.phrases]
        classes, fillers = lexicon.names.owners[spans.phrases][in_label], spans.concepts[in_label]
        frames = lexicon.hashes[classes] - spans.hashes[in_label]

        spans_of_defined, definitions = join(stated.classes, classes)
        examples = stated.take(definitions)
        rules = np.column_stack([frames[spans_of_defined], examples.genera, examples.roles])
        rules = np.unique(rules[examples.fillers == fillers[spans_of_defined]], axis=0)
        rule_frames, rule_genera, rule_roles = rules.T

        fitting, rule = join(rule_frames, frames)
        proposals = _Proposals(classes[fitting], rule_genera[rule], rule_roles[rule], fillers[fitting])
        return proposals, rule_frames[rule] + (proposals.genera * SALT + proposals.roles) * SALT

    def _composed(self) -> tuple[_Proposals, Ints]:
        """'G of X': the name is made of an ancestor's name, a stated filler's, and a few words more."""
        structure, hashes = self.tables.structure, self.tables.lexicon.hashes
        classes, restrictions = cells(structure.restrictions)
        owners, genera = row_entries(structure.ancestors, classes)
        restrictions = restrictions[owners]
        found = _Proposals(
            classes=classes[owners],
            genera=genera,
            roles=structure.stated_roles[restrictions],
            fillers=structure.stated_fillers[restrictions],
        )
        labelled = hashes != 0
        found = found.take(labelled[found.classes] & labelled[found.genera] & labelled[found.fillers])
        other_words = hashes[found.classes] - hashes[found.genera] - hashes[found.fillers]
        return found, other_words + (found.roles + 1) * SALT

    def _spelled_out(self) -> Mask:
        """Whether the name is the genus's and the filler's, with at most one common word more."""
        lexicon = self.tables.lexicon
        classes, genera, _, fillers = self.proposals
        words, counts = lexicon.words, sizes(lexicon.words)
        shared = dot(words, genera, words, classes) + dot(words, fillers, words, classes)
        has_both_names = shared == counts[genera] + counts[fillers]
        extra_count = counts[classes] - shared

        own = words[classes]
        extra_words = own - own * (words[genera] + words[fillers] > 0)
        rare = (lexicon.idf > np.log(_COMMON_WORD)).astype(np.float32)
        return has_both_names & (extra_count >= 0) & (extra_count <= 1) & (extra_words @ rare == 0)

    def _axiom(self, index: int) -> Compound:
        forms = self.tables.forms
        cls, genus, role, filler = (column[index] for column in self.proposals)
        expression = make(AND, [forms.concepts[genus], (SOME, forms.roles[role], forms.concepts[filler])])
        return (EQUIVALENT, forms.concepts[cls], expression)

    def _evidence(self, index: int) -> list[Reason]:
        reasons = []
        if self.spelled_out[index]:
            reasons.append(Reason(Basis.NAME, "its name is made of the names of its genus and its filler"))
        examples = np.flatnonzero((self.patterns == self.patterns[index]) & self.is_stated)
        if len(examples):
            same_genus = self.proposals.genera[examples] == self.proposals.genera[index]
            example = self.tables.ontology.render(self._axiom(examples[np.argmax(same_genus)]))
            share = f"{self.right[index]:.0f} of the {self.tried[index]:.0f}"
            text = f"follows the same pattern as {example}, as do {share} defined classes named this way"
            reasons.append(Reason(Basis.PATTERN, text))
        if self.has_both_parts[index]:
            text = "it is already under both parts, so only their sufficiency is new"
            reasons.append(Reason(Basis.LOGIC, text))
        return reasons

    def candidates(self, subjects: Mask, scope: Scope | None = None) -> Iterator[Candidate]:
        """The best first, and each axiom once. A class may have several."""
        proposals = self.proposals
        usable = (subjects & ~self.defined)[proposals.classes] & (self.scores > 0)
        scope = scope or Scope(self.tables.ontology)
        usable &= scope.subjects[proposals.classes] & scope.has_roles(proposals.roles)
        wanted = np.flatnonzero(usable)
        wanted = wanted[np.lexsort((proposals.classes[wanted], -self.scores[wanted]))]
        _, firsts = np.unique(proposals.take(wanted).hashes(), return_index=True)
        for index in wanted[np.sort(firsts)]:
            yield Candidate(float(self.scores[index]), self._axiom(index), partial(self._evidence, index))


def one_for_each_class(definitions: Iterable[Candidate], decided: Decided = UNDECIDED) -> Iterator[Candidate]:
    """Each class's first undecided definition, unless one was accepted. Two would be made equivalent."""
    served = {term for axiom in decided.accepted if axiom[0] == EQUIVALENT for term in axiom[1:]}
    for candidate in definitions:
        _, cls, _ = candidate.axiom
        if cls not in served and Change.add(candidate.axiom) not in decided.withheld:
            served.add(cls)
            yield candidate


def varied_in_shape(definitions: Iterable[Candidate], most: int) -> Iterator[Candidate]:
    """At most so many with the same genus and the same roles."""
    seen = Counter[frozenset[Term]]()
    for candidate in definitions:
        shape = frozenset(
            part if isinstance(part, str) else part[1] for part in conjuncts(candidate.axiom[2])
        )
        seen[shape] += 1
        if seen[shape] <= most:
            yield candidate
