"""`Placer`: all that owlembed says about a term from its wording."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from owlembed.changes import UNDECIDED, Decided, Kind, Reason
from owlembed.logic.normal import Ints
from owlembed.logic.terms import Term, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.snapshot import store_snapshot
from owlembed.owl.names import quoted
from owlembed.placement.answers import Answers
from owlembed.placement.catalogue import Catalogue, Wording
from owlembed.placement.comparison import NEW, Comparison, batches
from owlembed.placement.drafts import Draft, Drafter
from owlembed.placement.duplicates import Register, find_duplicates
from owlembed.placement.evidence import Evidence
from owlembed.placement.network import Question, blind_to, load_panels
from owlembed.placement.parts import Parts, parts_of
from owlembed.placement.practice import Practice
from owlembed.placement.precedents import Precedents, Vectors
from owlembed.placement.requests import TermRequest, merged
from owlembed.placement.rows import vetted_rows
from owlembed.placement.shortlist import Ranking
from owlembed.placement.tables import best
from owlembed.placement.text_boxes import TextBoxes
from owlembed.placement.together import Sheet
from owlembed.ranking.sparse import flatten, matrix
from owlembed.suggestions.results import Duplicate, Suggestions
from owlembed.support.errors import QueryError, UsageError
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress
from owlembed.text.encoder import Encoder, find_encoder
from owlembed.text.language import stems

KINDS = frozenset({Kind.SUBCLASS, Kind.RELATION, Kind.DEFINITION})
_MOST_DRIFT = 0.02
"""The share of classes that may have changed since the boxes and the practice were learnt."""
Part = TypeVar("Part")


class Scored(NamedTuple):
    """A parent or a relation that a class might have."""

    superclass: Term
    chance: float
    odds: float
    """The logit of the chance."""
    reasons: Callable[[], list[Reason]]


class Match(NamedTuple):
    iri: str
    text: str
    score: float


class Placer:
    """What it builds is shared by all placers of the ontology. A large ontology's is kept in the cache.

    `text` is whether to use the sentence encoder if it was downloaded, or the name or folder of another.
    Without `start_cache`, the cache is used only if it has the ontology already.
    An experiment may give a `catalogue` that it has changed.
    """

    def __init__(
        self,
        ontology: Ontology,
        text: bool | str | Encoder = True,
        *,
        device: str = "auto",
        progress: Progress = SILENT,
        start_cache: bool = True,
        catalogue: Catalogue | None = None,
    ) -> None:
        self.ontology, self._progress = ontology, progress
        cached = not catalogue and (start_cache or (ontology.cache and ontology.cache.started))
        self._entry = store_snapshot(ontology) if cached else None
        if isinstance(text, bool | str):
            self.encoder = find_encoder(None if text is True else text, device) if text else None
        else:
            self.encoder = text
        if self.encoder:
            progress.note(f"using the text model {self.encoder.name}; --no-text leaves it out")
        if not ontology.eligible.any():
            raise QueryError(f"{ontology.path} has no live class to place a term under")
        self._parts = Parts() if catalogue else parts_of(ontology)
        self.precedents = self.kept("precedents", partial(self._index, catalogue), encoded=False)
        self.catalogue = self.precedents.catalogue
        if encoder := self.encoder:
            vectors = self.kept("vectors", lambda _: Vectors.of(self.catalogue, encoder, progress))
            self.precedents = self.precedents.with_vectors(vectors)
        self._panels = blind_to(self.catalogue.namespace, load_panels())

    def _key(self, name: str, encoded: bool) -> str:
        return f"placement-{name}-{self.encoder.fingerprint if self.encoder and encoded else 'plain'}"

    def kept(self, name: str, build: Callable[[Part | None], Part], encoded: bool = True) -> Part:
        """A part, built once for the ontology. `build` gets that of the version before an edit, if any."""
        key, entry, built = self._key(name, encoded), self._entry, self._parts.built
        if key not in built and entry and (stored := entry.get(key)) is not None:
            built[key] = stored
        if key not in built:
            with paused_gc():
                built[key] = build(self._parts.inherited.pop(key, None))
                self.store(name, encoded)
        return built[key]

    def store(self, name: str, encoded: bool = True) -> None:
        """Write a `kept` part to the cache, as it is now."""
        if self._entry:
            key = self._key(name, encoded)
            self._entry.put(key, self._parts.built[key])

    def _index(self, catalogue: Catalogue | None, earlier: Precedents | None) -> Precedents:
        self._progress.step("Indexing names and definitions")
        return Precedents(catalogue or Catalogue(self.ontology), earlier)

    def is_fresh(self, marks: Ints) -> bool:
        """Whether what was learnt from a catalogue with these marks still serves."""
        return self.catalogue.drift(marks) <= _MOST_DRIFT

    @cached_property
    def boxes(self) -> TextBoxes:
        def build(earlier: TextBoxes | None) -> TextBoxes:
            if earlier and self.is_fresh(earlier.learnt_from):
                return earlier.carried_to(self.precedents)
            return TextBoxes(self.precedents, progress=self._progress)

        return self.kept("boxes", build)

    @cached_property
    def _practice(self) -> Practice:
        def build(earlier: Practice | None) -> Practice:
            if earlier and self.is_fresh(earlier.learnt_from):
                return earlier
            self._progress.step("Practising on the ontology's own classes")
            return Practice(self.precedents, self.encoder, self._panels[0].networks[Question.PARENT])

        return self.kept("practice", build)

    def _corrected(self, parents: Ranking) -> Ranking:
        return self._practice.corrected(parents)

    @cached_property
    def _register(self) -> Register:
        return self.kept("register", lambda _: Register(self.ontology, self.precedents), encoded=False)

    def answers(
        self,
        wordings: Sequence[Wording],
        boxes: TextBoxes | None,
        selves: Ints | None = None,
        required: Sequence[Collection[Term]] | None = None,
        unseen: Collection[str] = (),
    ) -> Iterator[tuple[Answers, int]]:
        """For each wording, the answers of its batch, and its place there.

        `selves` are the classes that they describe, and `required` the superclasses to score for each.
        The `unseen` classes are hidden from each wording whose required superclasses do not name them.
        """
        catalogue, ids = self.catalogue, self.catalogue.ids
        for part in batches(len(wordings), catalogue.size):
            own = np.full(len(wordings[part]), NEW) if selves is None else selves[part]
            wanted, shape = required[part] if required else [()] * len(own), (len(own), catalogue.size)
            parents = [[ids[term] for term in terms if term in ids] for terms in wanted]
            relations = [
                [catalogue.number(r) for term in terms if (r := catalogue.relation(term))] for terms in wanted
            ]
            hidden = [
                [ids[iri] for iri in set(unseen).difference(*map(names_in, terms)) if iri in ids]
                for terms in wanted
            ]
            reading = self.precedents.read(wordings[part], own, self.encoder)
            answers = Answers(
                Comparison(self.precedents, boxes, reading, own, matrix(*flatten(hidden), shape)),
                self._panels,
                matrix(*flatten(parents), shape),
                matrix(*flatten(relations), (len(own), len(catalogue.roles) * catalogue.size)),
                self._corrected if selves is None else None,  # the practice may have seen an existing class
            )
            yield from ((answers, request) for request in range(len(own)))

    def place(
        self,
        requests: Iterable[TermRequest],
        *,
        kinds: Iterable[Kind] = (),
        top: int = 20,
        decided: Decided = UNDECIDED,
        progress: Progress = SILENT,
    ) -> Suggestions:
        """Each request's duplicates, and up to `top` rows: parents, relations, a definition, subclasses."""
        kinds = set(kinds) or set(KINDS)
        if top < 1:
            raise UsageError("top must be at least 1")
        if not kinds & KINDS:
            raise UsageError(f"a new term is a class, so the kinds are {', '.join(sorted(KINDS))}")
        requests = merged(requests, progress)
        wordings = [Wording(r.term.label, r.term.definition, r.term.synonyms) for r in requests]
        sheet = Sheet(requests, wordings)
        guesses = [self._guesses(request, sheet, progress) for request in requests]
        drafts = []
        with paused_gc():
            for number, (answers, request) in enumerate(self.answers(wordings, self.boxes, required=guesses)):
                progress.step("Placing new terms", number, len(requests))
                term, wording = requests[number].term, wordings[number]
                duplicates = find_duplicates(self.ontology, self._register, answers, request, wording)
                draft = Draft(term, duplicates, guesses[number])
                if Kind.SUBCLASS in kinds:
                    draft.sure += sheet.parents(number, answers.comparison.reading.found[request])
                evidence = Evidence(self.ontology.names, answers.comparison, request, wording)
                Drafter(self.ontology, answers, request, evidence, draft).fill(kinds, top)
                if not draft.parent_chances:
                    progress.note(
                        f"nothing in the ontology is like {quoted(term.label)}; a text definition would help"
                    )
                drafts.append(draft)
            progress.step("Vetting")
            rows = vetted_rows(self.ontology, drafts, top, decided)
        return Suggestions(rows, terms={draft.term: draft.duplicates for draft in drafts})

    def _guesses(self, request: TermRequest, sheet: Sheet, progress: Progress) -> list[str]:
        """The existing classes that the requester takes for parents."""
        iris = []
        for guess in request.parents:
            try:
                iri = self.ontology.names.resolve(guess, "C")
                if iri not in self.catalogue.ids:
                    instead = " or ".join(self.ontology.names.replacements(iri))
                    raise ValueError(
                        f"{quoted(guess)} is not a live class" + (f"; use {instead}" if instead else "")
                    )
                iris.append(iri)
            except ValueError as problem:
                if not sheet.has(guess):
                    progress.note(
                        f"{quoted(request.term.label)} is placed without its guessed parent: {problem}"
                    )
        return iris

    def _existing(self, iris: Iterable[str]) -> tuple[list[str], list[Wording], Ints]:
        live = [iri for iri in iris if iri in self.catalogue.ids]
        classes = np.array([self.catalogue.ids[iri] for iri in live], dtype=np.int64)
        return live, [self.catalogue.wordings[cls] for cls in classes], classes

    def assess(
        self,
        iris: Iterable[str],
        include: Mapping[str, Collection[Term]] | None = None,
        boxes: bool = False,
        unseen: Collection[str] = (),
    ) -> Iterator[tuple[str, list[Scored]]]:
        """Each live class's parents and then its relations, the best first, as if it were new.

        Its own axioms and its descendants are hidden. `include` has superclasses to score in any case.
        With `boxes`, some are learnt that never see these classes, so they should be a small share of all.
        The `unseen` classes, such as those of one edit, do not vouch for each other.
        """
        live, wordings, classes = self._existing(iris)
        catalogue, blind = self.catalogue, None
        if boxes and live:
            untaught = (catalogue.ancestors[:, classes].sum(axis=1) > 0) | np.isin(
                catalogue.iris, list(unseen)
            )
            blind = TextBoxes(self.precedents, untaught, self._progress)
        required = [(include or {}).get(iri, ()) for iri in live]
        answered = self.answers(wordings, blind, classes, required, unseen)
        for iri, wording, (answers, request) in zip(live, wordings, answered, strict=True):
            evidence = Evidence(self.ontology.names, answers.comparison, request, wording)
            scored = [
                Scored(catalogue.iris[cls], chance, odds, partial(evidence.parent, cls, answers.parents))
                for cls, chance, odds in answers.parents.with_odds(request)
            ]
            for number, chance, odds in answers.relations.with_odds(request) if answers.relations else ():
                relation = catalogue.numbered(number)
                scored.append(
                    Scored(
                        catalogue.restriction(relation), chance, odds, partial(evidence.relation, relation)
                    )
                )
            yield iri, scored

    def duplicates(self, iris: Iterable[str]) -> dict[str, list[Duplicate]]:
        """For each live class, the other classes that seem to be the same. Obsolete ones are among them."""
        live, wordings, classes = self._existing(iris)
        return dict(zip(live, self.duplicates_of(wordings, classes), strict=True))

    def duplicates_of(self, wordings: Sequence[Wording], selves: Ints | None = None) -> list[list[Duplicate]]:
        return [
            find_duplicates(self.ontology, self._register, *batch, wording)
            for wording, batch in zip(wordings, self.answers(wordings, None, selves), strict=True)
        ]

    def search(self, text: str, top: int = 10) -> list[Match]:
        """The live classes that are most like some words, by name or by meaning."""
        if not stems(text):
            return []
        ((answers, _),) = self.answers([Wording(text)], None)
        comparison, iris = answers.comparison, self.catalogue.iris
        views = [cosines for name, cosines in comparison.likeness.items() if name not in ("opening", "all")]
        scores = (np.max(views, axis=0) + np.mean(views, axis=0)) / 2
        for cls, chance in answers.duplicates.of(0):
            scores[0, cls] = max(scores[0, cls], chance)
        found = [cls for cls in best(scores, top)[0].tolist() if scores[0, cls] > 0.05]
        return [
            Match(iris[cls], self.ontology.names.show(iris[cls]), round(float(scores[0, cls]), 3))
            for cls in found
        ]
