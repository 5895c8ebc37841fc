"""The left sides of candidate axioms. A class and an expression are described alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import TOP, Ints
from owlembed.ranking.lexicon import NO_WORD
from owlembed.ranking.patterns import Matches
from owlembed.ranking.pools import needs_pools
from owlembed.ranking.search import Search
from owlembed.ranking.space import Best, Leading
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    averaging,
    binary,
    canonical,
    cells,
    dot,
    find,
    matrix,
    shares,
    sizes,
    strongest,
    without,
)
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples

SUBJECT_FORMS = ("class", "nf2", "nf4")
"""A class or a queried expression, A ⊓ B, and ∃r.A."""
NO_CONCEPT = TOP
"""The id of a subject that is not a concept. owl:Thing's rows of the tables say next to nothing."""
BEST_CLASSES, BEST_RESTRICTIONS = 24, 10
_NEIGHBOURS = 48
_SIMILAR, _RAREST_WORDS = 10, 4


@dataclass(kw_only=True)
class Subjects:
    """A batch of subjects. Each array and matrix has a row for each."""

    tables: OntologyTables
    embedding: Embedding
    form: str
    ids: Ints
    left: Tensor
    """What the embedding compares with a right side."""

    # With a column for each concept
    parents: Matrix
    ancestors: Matrix
    children: Matrix
    contained: Matrix
    """The concepts whose names are inside one of the subject's, by how much of it they fill."""

    # With a column for each restriction
    restrictions: Matrix
    """Those that it states."""
    links: Matrix
    """Those that it states, inherits or gets through a chain."""

    # With a column for each word, or pair of words
    words: Matrix
    all_words: Matrix
    """With those of its synonyms."""
    word_pairs: Matrix
    negations: Matrix

    ends: Ints
    """(subjects, 2): the first and the last word of the label."""
    matches: Matches
    by_embedding: int | None = None
    """How many of its best answers the embedding is to propose, if not all."""
    in_sweep: bool = False
    """Whether they are concepts, and one of many batches that share one search."""
    leading: Leading | None = None
    """From an earlier search. It spares a new one, unless the embedding is to propose."""

    def __len__(self) -> int:
        return len(self.ids)

    def entails(self, triples: Triples) -> Mask:
        return self.tables.structure.entailed(self, *triples)

    def places_of_matches(self, triples: Triples) -> Ints:
        """For each of `matches`, its place among `triples`, or -1."""
        keys = triples.keys(self.tables.forms)
        order = np.argsort(keys, kind="stable")
        places = find(keys[order], self.matches.triples.keys(self.tables.forms))
        return np.append(order, -1)[places]

    @cached_property
    def satisfied(self) -> Matrix:
        """The stated restrictions that each subject is under."""
        return binary(self.links @ self.tables.structure.implied)

    @cached_property
    def parent_shares(self) -> Matrix:
        """`parents` with rows that sum to 1, so that a product with a table is a mean over them."""
        return averaging(self.parents)

    @cached_property
    def child_shares(self) -> Matrix:
        return averaging(self.children)

    @cached_property
    def restriction_shares(self) -> Matrix:
        return averaging(self.restrictions)

    @cached_property
    def similar(self) -> Matrix:
        """The classes whose names are most like each subject's, with the cosine of their words."""
        tables = self.tables
        unit_words = tables.lexicon.unit(self.words)
        sharing_a_word = strongest(strongest(unit_words, _RAREST_WORDS) @ tables.word_index, 3 * _SIMILAR)
        rows, classes = cells(sharing_a_word)
        keep = classes != self.ids[rows]
        rows, classes = rows[keep], classes[keep]
        cosines = dot(unit_words, rows, tables.unit_words, classes)
        return strongest(matrix(rows, classes, sharing_a_word.shape, cosines), _SIMILAR)

    @cached_property
    def votes(self) -> Matrix:
        """`similar` as weights that sum to 1, with the closest counting most."""
        return shares(self.similar.power(4))

    @cached_property
    def search(self) -> Search:
        return self.tables.search(self.embedding)

    @cached_property
    def _neighbours(self) -> Matrix:
        """Children, siblings and classes of like names. A pool tends to miss what is so near."""
        siblings = self.parents @ self.tables.structure.some_children
        return binary(strongest(self.children + siblings, _NEIGHBOURS) + self.similar + self.contained)

    @cached_property
    def best_classes(self) -> Best:
        space = self.search.classes
        if not (self.in_sweep and needs_pools(space)):
            return space.best(self.left, self.ancestors, BEST_CLASSES)
        pooled = self.search.pooled(space, self.ids, self.tables.structure.ancestors, BEST_CLASSES)
        return space.joined(pooled, self.left, without(self._neighbours, self.ancestors))

    @cached_property
    def best_restrictions(self) -> Best:
        space, structure = self.search.restrictions, self.tables.structure
        if not (self.in_sweep and needs_pools(space)):
            return space.best(self.left, self.satisfied, BEST_RESTRICTIONS)
        pooled = self.search.pooled(space, self.ids, structure.satisfied, BEST_RESTRICTIONS)
        nearby = self._neighbours @ structure.restrictions + self.contained @ structure.fillers.T
        return space.joined(pooled, self.left, strongest(nearby, _NEIGHBOURS, known=self.satisfied))

    def best_scores(self, of_classes: bool) -> Floats:
        """(subjects, k): those of `best_classes`, or else of `best_restrictions`."""
        if self.leading:
            return self.leading.classes if of_classes else self.leading.restrictions
        return (self.best_classes if of_classes else self.best_restrictions).scores


def concepts(tables: OntologyTables, embedding: Embedding, ids: Ints) -> Subjects:
    structure, lexicon, words = tables.structure, tables.lexicon, tables.words[ids]
    return Subjects(
        tables=tables,
        embedding=embedding,
        form="class",
        ids=ids,
        left=embedding.left_sides(ids),
        parents=structure.parents[ids],
        ancestors=structure.ancestors[ids],
        children=structure.children[ids],
        contained=tables.contained[ids],
        restrictions=structure.restrictions[ids],
        links=structure.links[ids],
        words=words,
        all_words=binary(lexicon.all_words[ids] + words),
        word_pairs=lexicon.pairs[ids],
        negations=lexicon.negations[ids],
        ends=lexicon.ends[ids],
        matches=tables.patterns.of(ids),
    )


def expressions(
    tables: OntologyTables,
    embedding: Embedding,
    *,
    form: str,
    box: Box,
    parents: Matrix | None = None,
    restrictions: Matrix | None = None,
    fillers: Matrix | None = None,
) -> Subjects:
    """Expressions that are the intersection of `parents` and of restrictions with these `fillers`.

    `restrictions` holds those of them that the ontology states somewhere.
    """
    structure, count, none = tables.structure, len(box.centre), np.zeros(0, np.int64)
    if parents is None:
        parents = matrix(none, none, (count, structure.size))
    if fillers is None:
        fillers = matrix(none, none, (count, structure.size))
    if restrictions is None:
        restrictions = matrix(none, none, (count, len(structure.roles)))
    # A parent may be the normalizer's name for a restriction, which then counts as one part only.
    named_by_parents = parents @ structure.sufficient
    restrictions = binary(restrictions + named_by_parents)
    others = canonical(restrictions - named_by_parents).maximum(0)
    # Its children are the concepts that state every part.
    parts_stated = canonical(parents @ structure.members + others @ structure.users)
    rows, members = cells(parts_stated)
    is_child = parts_stated.data >= (sizes(parents) + sizes(fillers))[rows]
    names = parents + fillers
    words = binary(names @ tables.words)
    return Subjects(
        tables=tables,
        embedding=embedding,
        form=form,
        ids=np.full(count, NO_CONCEPT),
        left=embedding.left(box),
        parents=parents,
        ancestors=binary(
            (parents + restrictions @ structure.implied @ structure.defined_by) @ structure.ancestors
        ),
        children=matrix(rows[is_child], members[is_child], parents.shape),
        contained=binary(names) * 0.5,
        restrictions=restrictions,
        links=binary(parents @ structure.links + restrictions),
        words=words,
        all_words=words,
        word_pairs=binary(names @ tables.lexicon.pairs),
        negations=binary(names @ tables.lexicon.negations),
        ends=np.full((count, 2), NO_WORD),
        matches=tables.patterns.of(none),
    )


def left_sides(tables: OntologyTables, embedding: Embedding, form: str, rows: Ints) -> Subjects:
    """The left sides of normal forms nf1, nf2 or nf4."""
    if form == "nf1":
        subs, _ = rows.T
        return concepts(tables, embedding, subs)
    structure, index, box = tables.structure, np.arange(len(rows)), embedding.left_box(form, rows)
    shape = len(rows), structure.size
    if form == "nf2":
        firsts, seconds, _ = rows.T
        parents = matrix(np.tile(index, 2), np.concatenate([firsts, seconds]), shape)
        return expressions(tables, embedding, form=form, box=box, parents=parents)
    roles, fillers, _ = rows.T
    restrictions = structure.restriction_ids(roles, fillers)
    stated = restrictions >= 0
    return expressions(
        tables,
        embedding,
        form=form,
        box=box,
        restrictions=matrix(index[stated], restrictions[stated], (len(rows), len(structure.roles))),
        fillers=matrix(index, fillers, shape),
    )
