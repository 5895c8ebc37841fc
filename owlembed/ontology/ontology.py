"""A loaded ontology: its files, axioms and names, with its normal forms and reasoner on demand."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from owlembed.logic.explain import INCONSISTENCY, Explainer
from owlembed.logic.inverses import Restated, without_inverses
from owlembed.logic.normal import BOTTOM, NormalForms
from owlembed.logic.normalize import Normalization, normalize
from owlembed.logic.reasoner import Reasoner, Verdict
from owlembed.logic.terms import (
    AXIOM_SHAPES,
    NOTHING,
    SUBCLASS,
    Compound,
    Term,
    names_in,
)
from owlembed.logic.vocabulary import EXEMPT, RELATED_TO_ALL
from owlembed.ontology.constraints import Constraints, read_constraints
from owlembed.ontology.fingerprint import fingerprint
from owlembed.ontology.judge import Judge
from owlembed.ontology.options import ReadOptions
from owlembed.ontology.own_terms import OwnTerms, find_own_terms
from owlembed.ontology.writing import write_normal_forms
from owlembed.owl import libraries
from owlembed.owl.catalog import CATALOG
from owlembed.owl.document import Document, Entities, no_entities
from owlembed.owl.names import Names
from owlembed.owl.query import parse
from owlembed.owl.render import HOLE, manchester
from owlembed.support.cache import Entry
from owlembed.support.errors import QueryError, UsageError
from owlembed.support.files import StrPath
from owlembed.support.outputs import check_output, same_file
from owlembed.support.process import paused_gc


@dataclass(eq=False, repr=False)
class Ontology:
    documents: list[Document]
    """The file that was opened, then its imports."""
    catalog: dict[str, Path] = field(default_factory=dict)
    """The catalog's entries, and where each import was found."""
    options: ReadOptions = field(default_factory=ReadOptions)
    cache: Entry | None = None
    origin: "Ontology | None" = None
    """For a copy with other axioms, the ontology that has its names, own terms and constraints."""

    def __repr__(self) -> str:
        return f"<Ontology {self.path}: {len(self.axioms):,} logical axioms>"

    @property
    def path(self) -> Path:
        return self.documents[0].path

    @property
    def stem(self) -> str:
        return file_stem(self.path)

    @cached_property
    def axioms(self) -> set[Compound]:
        """The logical axioms of all files, without annotations."""
        return set().union(*(document.axioms for document in self.documents))

    @cached_property
    def entities(self) -> Entities:
        return {kind: set().union(*(d.entities[kind] for d in self.documents)) for kind in no_entities()}

    @cached_property
    def names(self) -> Names:
        if self.origin:
            return self.origin.names
        return Names(self.documents, self.entities, self.axioms, self.options.language)

    @cached_property
    def normalization(self) -> Normalization:
        return normalize(self.axioms, *(self.entities[kind] for kind in "CPI"))

    @property
    def forms(self) -> NormalForms:
        return self.normalization.forms

    @cached_property
    def reasoner(self) -> Reasoner:
        return Reasoner(self.forms)

    @cached_property
    def fingerprint(self) -> str:
        terms = self.entities["C"] | self.entities["I"]
        return fingerprint(self.forms, self.names, terms, self.strengthened, self.exempt)

    @cached_property
    def strengthened(self) -> dict[Compound, frozenset[str]]:
        """The axioms that `enhance` marked, each with the roles whose ∃ is to be read as ∃all."""
        marked = (item for document in self.documents for item in document.axiom_annotations.items())
        return {
            axiom: roles
            for axiom, pairs in marked
            if (roles := frozenset(str(role) for key, role in pairs if key == RELATED_TO_ALL))
            and axiom in self.axioms
        }

    @cached_property
    def exempt(self) -> set[str]:
        """The roles that `enhance` was told to leave alone."""
        return {role for role, value in self.names.annotations(EXEMPT) if value[1] == "true"}

    def with_axioms(self, axioms: set[Compound], entities: Entities | None = None) -> "Ontology":
        """A copy with other logical axioms over the same names."""
        document = replace(self.documents[0], axioms=axioms, entities=entities or self.entities)
        return Ontology([document], self.catalog, self.options, origin=self.origin or self)

    def source_of(self, item: Term) -> Path | None:
        """The file that states an axiom, or that a term belongs to."""
        if not isinstance(item, str):
            return next((d.path for d in self.documents if item in d.axioms), None)
        using = [d for d in self.documents if any(item in iris for iris in d.entities.values())]
        homes = [document for document in using[1:] if item not in self.own_classes]
        return next((document.path for document in (*homes, *using)), None)

    @cached_property
    def own_terms(self) -> OwnTerms:
        if self.origin:
            return self.origin.own_terms
        return find_own_terms(self.documents, self.entities, self.options)

    @cached_property
    def own_classes(self) -> set[str]:
        """The classes that the ontology maintains, as against those that it imports or merges in."""
        return self.own_terms.classes

    @cached_property
    def eligible(self) -> NDArray[np.bool_]:
        """Which concepts may appear in a suggestion: named, live and satisfiable classes."""
        obsolete, above = self.names.obsolete, self.reasoner.above
        live = [c not in obsolete and BOTTOM not in above[i] for i, c in enumerate(self.forms.concepts)]
        return self.forms.named & np.array(live)

    @cached_property
    def constraints(self) -> Constraints:
        if self.origin:
            return self.origin.constraints
        return read_constraints(self.documents, self.axioms, self.names)

    @cached_property
    def restated(self) -> Restated:
        """What the inverse and symmetric properties entail, in a form that the reasoner can use."""
        return without_inverses(self.axioms, (loss.axiom for loss in self.normalization.losses))

    @cached_property
    def judge(self) -> Judge:
        entry = self.cache if self.cache and self.cache.started else None
        if entry and (stored := entry.get("judge")):
            return stored
        with paused_gc():
            judge = Judge(self.reasoner, self.normalization.losses, self.restated, self.constraints)
        if entry and judge.reasoner is not self.reasoner:
            entry.put("judge", judge)
        return judge

    def parse_axiom(self, axiom: str | Compound) -> Compound:
        """An axiom from Manchester or functional syntax."""
        term = parse(axiom, self.names) if isinstance(axiom, str) else axiom
        if isinstance(term, str) or term[0] not in AXIOM_SHAPES or HOLE in names_in(term):
            raise QueryError("expected a whole axiom, such as 'A SubClassOf B'")
        return term

    def render(self, term: Term) -> str:
        """Manchester syntax with labels, which parses back."""
        return manchester(term, self.names)

    def entails(self, axiom: str | Compound) -> bool:
        axiom = self.parse_axiom(axiom)
        if axiom in self.axioms or self.reasoner.entails(axiom):
            return True
        # The judge also assumes the constraints, which are no axioms, so only an explanation settles it.
        return bool(self.restated) and self.judge.reasoner.entails(axiom) and self._why(axiom) is not None

    def check(self, axiom: str | Compound) -> Verdict:
        """What adding the axiom would do: `entailed`, `new`, `incoherent`, `equivalence` or `excluded`."""
        axiom = self.parse_axiom(axiom)
        if self.entails(axiom):
            return "entailed"
        with self.judge.trial() as judge:
            verdict = judge(axiom)
        return "new" if verdict == "entailed" else verdict

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.axioms)

    @cached_property
    def _inverse_explainer(self) -> Explainer:
        return Explainer(self.axioms | self.restated.keys())

    def _why(self, axiom: Compound) -> list[Compound] | None:
        """Through inverse properties only if there is no other way."""
        with paused_gc():
            if axiom in self.axioms or self.reasoner.entails(axiom):
                return self._explainer.explain(axiom)
            steps = self._inverse_explainer.explain(axiom)
        if steps is None:
            return None
        return list(dict.fromkeys(source for step in steps for source in self.restated.get(step, [step])))

    def explain(self, axiom: str | Compound = INCONSISTENCY) -> list[Compound] | None:
        """A minimal set of the source's axioms that entails `axiom`; None if it is not entailed."""
        axiom = self.parse_axiom(axiom)
        return self._why(axiom) if self.entails(axiom) else None

    def why_unsatisfiable(self, most: int) -> list[tuple[str, list[Compound]]]:
        """Some unsatisfiable classes with the reason for each; those with the fewest subsumers first."""
        above, ids = self.reasoner.above, self.forms.concept_ids
        classes = sorted(self.reasoner.unsatisfiable(), key=lambda iri: len(above[ids[iri]]))[:most]
        return [(iri, self.explain((SUBCLASS, iri, NOTHING)) or []) for iri in classes]

    def refuse_to_overwrite(self, path: StrPath) -> None:
        if any(same_file(path, document.path) for document in self.documents):
            raise UsageError(f"{path} is the ontology or one of its imports; choose another output")

    def output_path(self, path: StrPath, inputs: Iterable[StrPath | None] = ()) -> Path:
        """Refuse to write over the ontology, an import, a catalog, other `inputs`, decisions or a model."""
        self.refuse_to_overwrite(path)
        return check_output(path, [*inputs, self.options.catalog, self.path.with_name(CATALOG)])

    def write_normal_forms(self, path: StrPath, *, format: str | None = None) -> None:
        """Write the normal forms, with labels and obsolescence, in the syntax of `format` or the suffix."""
        write_normal_forms(self.forms, self.entities["I"], self.names, self.output_path(path), format)

    def to_horned(self) -> Any:
        """A py-horned-owl ontology with the axioms and annotations of all files."""
        return libraries.to_horned(self.documents, self.axioms)

    def to_owlready2(self) -> Any:
        """An owlready2 ontology in a world of its own. The imports are merged in, so nothing is fetched."""
        return libraries.to_owlready2(self.documents, self.axioms)


def file_stem(path: Path) -> str:
    """The file's name without `.gz` and its suffix."""
    return Path(path.name.removesuffix(".gz")).stem


def related(first: Set[Term], second: Set[Term]) -> bool:
    """Whether two sets of terms may be those of two versions of one ontology."""
    return 2 * len(first & second) >= min(len(first), len(second))
