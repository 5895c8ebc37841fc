"""The left sides of candidate axioms. A class, an expression and a new term are described alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.words import Words
from owlembed.logic.normal import Ints
from owlembed.ranking.context import Context
from owlembed.ranking.patterns import Matches
from owlembed.ranking.search import Answers, Best, Search
from owlembed.ranking.sparse import (
    Mask,
    Matrix,
    binary,
    cells,
    dot,
    matrix,
    shares,
    sizes,
    strongest,
    tidy,
)

FORMS = ("class", "nf2", "nf4", "new")
BEST_CLASSES, BEST_RESTRICTIONS = 24, 10
_SIMILAR, _RAREST_WORDS = 10, 4


@dataclass
class Subjects:
    """Each matrix has a row for each subject."""

    context: Context
    embedding: Embedding
    form: str
    ids: Ints
    """The concept, or owl:Thing's id if the subject is none."""
    left: Tensor
    parents: Matrix
    ancestors: Matrix
    children: Matrix
    told: Matrix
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
        return binary(self.links @ self.context.structure.implied)

    @cached_property
    def similar(self) -> Matrix:
        """The classes whose names are most like each subject's, with the cosine of their words."""
        context = self.context
        own = context.lexicon.unit(self.words)
        found = strongest(strongest(own, _RAREST_WORDS) @ context.word_index, 3 * _SIMILAR)
        rows, columns = cells(found)
        other = columns != self.ids[rows]
        if self.hidden is not None:
            other &= ~self.hidden[columns]
        rows, columns = rows[other], columns[other]
        return strongest(
            matrix(rows, columns, found.shape, dot(own, rows, context.unit_words, columns)), _SIMILAR
        )

    @cached_property
    def votes(self) -> Matrix:
        """`similar` as weights that sum to 1, with the closest counting most."""
        return shares(self.similar.power(4))

    @cached_property
    def search(self) -> Search:
        return self.context.search(self.embedding)

    def _in_pools(self, answers: Answers) -> bool:
        return self.form == "class" and bool(self.ids.any()) and self.search.pools(answers, len(self))

    @cached_property
    def best_classes(self) -> Best:
        if self._in_pools(answers := self.search.classes):
            return self.search.pooled(answers, self.ids, self.context.structure.ancestors, BEST_CLASSES)
        return answers.best(self.left, self.ancestors, BEST_CLASSES)

    @cached_property
    def best_restrictions(self) -> Best:
        if self._in_pools(answers := self.search.restrictions):
            return self.search.pooled(answers, self.ids, self.context.structure.satisfied, BEST_RESTRICTIONS)
        return answers.best(self.left, self.satisfied, BEST_RESTRICTIONS)


def concepts(context: Context, embedding: Embedding, ids: Ints) -> Subjects:
    s, words = context.structure, context.words[ids]
    return Subjects(
        context,
        embedding,
        "class",
        ids,
        embedding.left_sides(ids),
        s.parents[ids],
        s.ancestors[ids],
        s.children[ids],
        s.told[ids],
        s.links[ids],
        words,
        binary(context.lexicon.all_words[ids] + words),
        context.lexicon.pairs[ids],
        context.lexicon.negations[ids],
        context.lexicon.ends[ids],
        context.contained[ids],
        context.patterns.of(ids),
    )


def new_terms(context: Context, embedding: Embedding, labels: list[Words]) -> Subjects:
    """Terms that have a label and nothing else."""
    lexicon, count = context.lexicon, len(labels)
    phrases = lexicon.phrases(list(enumerate(labels)))
    spans = lexicon.spans(phrases)
    words = lexicon.phrase_words(phrases)
    return replace(
        described(context, embedding, "new", embedding.boxes_of_words(labels), *_nothing(context, count)),
        words=words,
        all_words=words,
        word_pairs=lexicon.word_pairs(labels),
        negations=lexicon.denied(labels),
        ends=lexicon.first_and_last(phrases, count),
        contained=lexicon.contained(phrases, spans, count),
        matches=context.patterns.match(phrases, spans),
    )


def _nothing(context: Context, count: int) -> tuple[Matrix, Matrix, Matrix]:
    none, s = np.zeros(0, np.int64), context.structure
    no_concepts = matrix(none, none, (count, s.size))
    return no_concepts, matrix(none, none, (count, len(s.roles))), no_concepts


def described(
    context: Context,
    embedding: Embedding,
    form: str,
    box: Box,
    parents: Matrix,
    told: Matrix,
    fillers: Matrix,
) -> Subjects:
    """Expressions that are the intersection of `parents` and of restrictions with these `fillers`.

    `told` holds those of the restrictions that the ontology states somewhere.
    """
    s, count = context.structure, parents.shape[0]
    told = binary(told + parents @ s.sufficient)
    words = binary((parents + fillers) @ context.words)
    # Its children are the concepts that state every part.
    members = parents @ s.members + tidy(told - parents @ s.sufficient).maximum(0) @ s.users
    members, parts = tidy(members), sizes(parents) + sizes(fillers)
    rows, columns = cells(members)
    whole = members.data >= parts[rows]
    return Subjects(
        context,
        embedding,
        form,
        np.zeros(count, np.int64),
        embedding.left(box),
        parents,
        binary((parents + told @ s.implied @ s.defined_by) @ s.ancestors),
        matrix(rows[whole], columns[whole], parents.shape),
        told,
        binary(parents @ s.links + told),
        words,
        words,
        binary((parents + fillers) @ context.lexicon.pairs),
        binary((parents + fillers) @ context.lexicon.negations),
        np.full((count, 2), -1),
        binary(parents + fillers) * 0.5,
        context.patterns.of(np.zeros(0, np.int64)),
    )


def left_sides(context: Context, embedding: Embedding, form: str, rows: Ints) -> Subjects:
    """The left sides of normal forms nf1, nf2 or nf4."""
    if form == "nf1":
        return concepts(context, embedding, rows[:, 0])
    s, index = context.structure, np.arange(len(rows))
    parents, told, fillers = _nothing(context, len(rows))
    if form == "nf2":
        parents = matrix(index.repeat(2), rows[:, :2].ravel(), parents.shape)
    else:
        stated = s.restriction(rows[:, 0], rows[:, 1])
        told = matrix(index[stated >= 0], stated[stated >= 0], told.shape)
        fillers = matrix(index, rows[:, 1], fillers.shape)
    return described(context, embedding, form, embedding.left_box(form, rows), parents, told, fillers)
