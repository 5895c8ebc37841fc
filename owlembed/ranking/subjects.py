"""The left sides of candidate axioms. A class, an expression and a new term are described alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.words import Words
from owlembed.logic.normal import Ints
from owlembed.ranking.patterns import Matches
from owlembed.ranking.search import Answers, Best, Search
from owlembed.ranking.sparse import (
    Mask,
    Matrix,
    binary,
    canonical,
    cells,
    dot,
    matrix,
    shares,
    sizes,
    strongest,
)
from owlembed.ranking.tables import OntologyTables

FORMS = ("class", "nf2", "nf4", "new")
BEST_CLASSES, BEST_RESTRICTIONS = 24, 10
_SIMILAR, _RAREST_WORDS = 10, 4


@dataclass
class Subjects:
    """Each matrix has a row for each subject."""

    tables: OntologyTables
    embedding: Embedding
    form: str
    ids: Ints
    """The concept, or owl:Thing's id if the subject is none."""
    left: Tensor
    parents: Matrix
    ancestors: Matrix
    children: Matrix
    restrictions: Matrix
    links: Matrix
    words: Matrix
    all_words: Matrix
    word_pairs: Matrix
    negations: Matrix
    ends: Ints
    contained: Matrix
    matches: Matches
    hidden: Mask | None = None
    """Concepts to treat as absent."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def satisfied(self) -> Matrix:
        return binary(self.links @ self.tables.structure.implied)

    @cached_property
    def similar(self) -> Matrix:
        """The classes whose names are most like each subject's, with the cosine of their words."""
        tables = self.tables
        own = tables.lexicon.unit(self.words)
        found = strongest(strongest(own, _RAREST_WORDS) @ tables.word_index, 3 * _SIMILAR)
        rows, columns = cells(found)
        other = columns != self.ids[rows]
        if self.hidden is not None:
            other &= ~self.hidden[columns]
        rows, columns = rows[other], columns[other]
        return strongest(
            matrix(rows, columns, found.shape, dot(own, rows, tables.unit_words, columns)), _SIMILAR
        )

    @cached_property
    def votes(self) -> Matrix:
        """`similar` as weights that sum to 1, with the closest counting most."""
        return shares(self.similar.power(4))

    @cached_property
    def search(self) -> Search:
        return self.tables.search(self.embedding)

    def _in_pools(self, answers: Answers) -> bool:
        return self.form == "class" and bool(self.ids.any()) and self.search.pools(answers, len(self))

    @cached_property
    def best_classes(self) -> Best:
        if self._in_pools(answers := self.search.classes):
            return self.search.pooled(answers, self.ids, self.tables.structure.ancestors, BEST_CLASSES)
        return answers.best(self.left, self.ancestors, BEST_CLASSES)

    @cached_property
    def best_restrictions(self) -> Best:
        if self._in_pools(answers := self.search.restrictions):
            return self.search.pooled(answers, self.ids, self.tables.structure.satisfied, BEST_RESTRICTIONS)
        return answers.best(self.left, self.satisfied, BEST_RESTRICTIONS)


def concepts(tables: OntologyTables, embedding: Embedding, ids: Ints) -> Subjects:
    s, words = tables.structure, tables.words[ids]
    return Subjects(
        tables,
        embedding,
        "class",
        ids,
        embedding.left_sides(ids),
        s.parents[ids],
        s.ancestors[ids],
        s.children[ids],
        s.restrictions[ids],
        s.links[ids],
        words,
        binary(tables.lexicon.all_words[ids] + words),
        tables.lexicon.pairs[ids],
        tables.lexicon.negations[ids],
        tables.lexicon.ends[ids],
        tables.contained[ids],
        tables.patterns.of(ids),
    )


def new_terms(tables: OntologyTables, embedding: Embedding, labels: list[Words]) -> Subjects:
    """Terms that have a label and nothing else."""
    lexicon, count = tables.lexicon, len(labels)
    phrases = lexicon.phrases(list(enumerate(labels)))
    spans = lexicon.spans(phrases)
    words = lexicon.phrase_words(phrases)
    return replace(
        described(tables, embedding, "new", embedding.boxes_of_words(labels), *_nothing(tables, count)),
        words=words,
        all_words=words,
        word_pairs=lexicon.word_pairs(labels),
        negations=lexicon.denied(labels),
        ends=lexicon.first_and_last(phrases, count),
        contained=lexicon.contained(phrases, spans, count),
        matches=tables.patterns.match(phrases, spans),
    )


def _nothing(tables: OntologyTables, count: int) -> tuple[Matrix, Matrix, Matrix]:
    none, s = np.zeros(0, np.int64), tables.structure
    no_concepts = matrix(none, none, (count, s.size))
    return no_concepts, matrix(none, none, (count, len(s.roles))), no_concepts


def described(
    tables: OntologyTables,
    embedding: Embedding,
    form: str,
    box: Box,
    parents: Matrix,
    restrictions: Matrix,
    fillers: Matrix,
) -> Subjects:
    """Expressions that are the intersection of `parents` and of restrictions with these `fillers`.

    `restrictions` holds those of the restrictions that the ontology states somewhere.
    """
    s, count = tables.structure, parents.shape[0]
    restrictions = binary(restrictions + parents @ s.sufficient)
    words = binary((parents + fillers) @ tables.words)
    # Its children are the concepts that state every part.
    members = parents @ s.members + canonical(restrictions - parents @ s.sufficient).maximum(0) @ s.users
    members, parts = canonical(members), sizes(parents) + sizes(fillers)
    rows, columns = cells(members)
    whole = members.data >= parts[rows]
    return Subjects(
        tables,
        embedding,
        form,
        np.zeros(count, np.int64),
        embedding.left(box),
        parents,
        binary((parents + restrictions @ s.implied @ s.defined_by) @ s.ancestors),
        matrix(rows[whole], columns[whole], parents.shape),
        restrictions,
        binary(parents @ s.links + restrictions),
        words,
        words,
        binary((parents + fillers) @ tables.lexicon.pairs),
        binary((parents + fillers) @ tables.lexicon.negations),
        np.full((count, 2), -1),
        binary(parents + fillers) * 0.5,
        tables.patterns.of(np.zeros(0, np.int64)),
    )


def left_sides(tables: OntologyTables, embedding: Embedding, form: str, rows: Ints) -> Subjects:
    """The left sides of normal forms nf1, nf2 or nf4."""
    if form == "nf1":
        return concepts(tables, embedding, rows[:, 0])
    s, index = tables.structure, np.arange(len(rows))
    parents, restrictions, fillers = _nothing(tables, len(rows))
    if form == "nf2":
        parents = matrix(index.repeat(2), rows[:, :2].ravel(), parents.shape)
    else:
        stated = s.restriction_ids(rows[:, 0], rows[:, 1])
        restrictions = matrix(index[stated >= 0], stated[stated >= 0], restrictions.shape)
        fillers = matrix(index, rows[:, 1], fillers.shape)
    return described(tables, embedding, form, embedding.left_box(form, rows), parents, restrictions, fillers)
