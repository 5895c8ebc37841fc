"""Proposes A ≡ G ⊓ ∃r.B for classes with no definition, after the definitions that the ontology has."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.logic.terms import AND, EQUIVALENT, SOME, Compound, make
from owlembed.ranking.patterns import SALT
from owlembed.ranking.sparse import Mask, cells, dot, join, row_entries, sizes
from owlembed.ranking.structure import IS_A
from owlembed.ranking.tables import OntologyTables
from owlembed.suggestions.candidates import Candidate


class Definitions:
    """Each row of `self.rows` is (class, genus, role, filler), proposed by one naming pattern."""

    def __init__(self, tables: OntologyTables) -> None:
        self.tables, self.structure, self.hashes = tables, tables.structure, tables.lexicon.hashes
        self.defined, known = self._known()
        framed, composed = self._framed(known), self._composed()
        rows, patterns = (np.concatenate(pair) for pair in zip(framed, composed, strict=True))
        distinct = (rows[:, 0] != rows[:, 1]) & (rows[:, 0] != rows[:, 3]) & (rows[:, 1] != rows[:, 3])
        keep = np.flatnonzero(distinct & tables.eligible[rows[:, [0, 1, 3]]].all(axis=1))
        keep = keep[np.unique(patterns[keep] + self._keys(rows[keep]), return_index=True)[1]]
        self.rows, self.patterns = rows[keep], np.unique(patterns[keep], return_inverse=True)[1]
        self.true = np.isin(self._keys(self.rows), self._keys(known))
        self.right, self.tried = (
            np.bincount(self.patterns, w)[self.patterns] for w in (self.true, self.defined[self.rows[:, 0]])
        )

        classes, genera, roles, fillers = self.rows.T
        self.has_genus = self.structure.holds(classes, np.full(len(roles), IS_A), genera)
        self.has_relation = self.structure.holds(classes, roles, fillers)
        held = np.where(self.has_genus, 1, 0.6) * np.where(self.has_relation, 1, 0.8)
        self.spelled = self._spelled_out() & (held == 1)
        self.scores = (self.right + 0.8 * self.spelled) / (self.tried + 2) * held

    def _keys(self, rows: Ints) -> Ints:
        return (((rows[:, 0] * SALT + rows[:, 1]) * SALT + rows[:, 2]) * SALT + rows[:, 3]) * SALT

    def _known(self) -> tuple[Mask, Ints]:
        """Which classes have any definition, and the definitions of this shape."""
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
                ):
                    rows.append((ids[cls], ids[genus], forms.role_ids[role], ids[filler]))
        return defined, np.array(sorted(rows), dtype=np.int64).reshape(-1, 4)

    def _framed(self, known: Ints) -> tuple[Ints, Ints]:
        """'regulation of X': the words around the filler's name decide the genus and the role."""
        lexicon = self.tables.lexicon
        spans = lexicon.name_spans
        in_label = lexicon.names.primary[spans.phrases]
        classes, fillers = lexicon.names.owners[spans.phrases][in_label], spans.concepts[in_label]
        frames = self.hashes[classes] - spans.hashes[in_label]
        found, which = join(known[:, 0], classes)
        fits = known[which, 3] == fillers[found]
        rules = np.unique(np.column_stack([frames[found], known[which, 1], known[which, 2]])[fits], axis=0)
        found, which = join(rules[:, 0], frames)
        frames, genera, roles = rules[which].T
        rows = np.column_stack([classes[found], genera, roles, fillers[found]])
        return rows, frames + (genera * SALT + roles) * SALT

    def _composed(self) -> tuple[Ints, Ints]:
        """'G of X': the name is made of an ancestor's name, a stated filler's, and a few words more."""
        s, hashes = self.structure, self.hashes
        classes, restrictions = cells(s.restrictions)
        owners, genera = row_entries(s.ancestors, classes)
        restrictions = restrictions[owners]
        rows = np.column_stack(
            [classes[owners], genera, s.stated_roles[restrictions], s.stated_fillers[restrictions]]
        )
        rows = rows[(hashes[rows[:, [0, 1, 3]]] != 0).all(axis=1)]
        return rows, hashes[rows[:, 0]] - hashes[rows[:, 1]] - hashes[rows[:, 3]] + (rows[:, 2] + 1) * SALT

    def _spelled_out(self) -> Mask:
        """Whether the name is the genus's and the filler's, with at most one common word more."""
        lexicon, (classes, genera, _, fillers) = self.tables.lexicon, self.rows.T
        counts, own = sizes(lexicon.words), lexicon.words[classes]
        parts = lexicon.words[genera] + lexicon.words[fillers]
        rest = own - own * (parts > 0)
        inside = dot(lexicon.words, genera, lexicon.words, classes) + dot(
            lexicon.words, fillers, lexicon.words, classes
        )
        common = rest @ (lexicon.idf > np.log(20)).astype(np.float32) == 0
        return (
            (inside == counts[genera] + counts[fillers])
            & (counts[classes] - inside <= 1)
            & (counts[classes] >= inside)
            & common
        )

    def _axiom(self, index: int) -> Compound:
        forms, (cls, genus, role, filler) = self.tables.forms, self.rows[index]
        expression = make(AND, [forms.concepts[genus], (SOME, forms.roles[role], forms.concepts[filler])])
        return (EQUIVALENT, forms.concepts[cls], expression)

    def _evidence(self, index: int) -> list[str]:
        reasons = ["its name is made of the names of its genus and its filler"] * bool(self.spelled[index])
        for example in np.flatnonzero((self.patterns == self.patterns[index]) & self.true)[:1]:
            text = self.tables.ontology.render(self._axiom(example))
            share = f"{self.right[index]:.0f} of the {self.tried[index]:.0f}"
            reasons.append(
                f"follows the same pattern as {text}, as do {share} defined classes named this way"
            )
        if self.has_genus[index] and self.has_relation[index]:
            reasons.append("it is already under both parts, so only their sufficiency is new")
        return reasons

    def candidates(self, subjects: Mask) -> Iterator[Candidate]:
        """The best first, and each axiom once."""
        wanted = np.flatnonzero((subjects & ~self.defined)[self.rows[:, 0]] & (self.scores > 0))
        wanted = wanted[np.lexsort((self.rows[wanted, 0], -self.scores[wanted]))]
        for index in wanted[np.sort(np.unique(self._keys(self.rows[wanted]), return_index=True)[1])]:
            yield Candidate(float(self.scores[index]), self._axiom(index), partial(self._evidence, index))
