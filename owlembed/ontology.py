"""A loaded ontology: its files, axioms and names, with its normal forms and reasoner on demand."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from owlembed.cache import Entry, Packed
from owlembed.errors import QueryError, UsageError
from owlembed.logic.explain import INCONSISTENCY, Explainer
from owlembed.logic.inclusions import inclusions
from owlembed.logic.limits import Limits
from owlembed.logic.normal import BOTTOM, NormalForms
from owlembed.logic.normalize import Normalization, normalize
from owlembed.logic.reasoner import Reasoner, Verdict
from owlembed.logic.terms import (
    AXIOM_SHAPES,
    NOTHING,
    OR,
    SOME,
    SUBCLASS,
    Compound,
    Term,
    functional,
    literal,
    make,
    names_in,
)
from owlembed.logic.vocabulary import EXEMPT, RELATED_TO_ALL
from owlembed.owl.catalog import CATALOG, read_catalog
from owlembed.owl.document import DEPRECATED, LABEL, OBO, Document, Entities, no_entities
from owlembed.owl.files import read_document
from owlembed.owl.imports import Importer, finish
from owlembed.owl.names import Names
from owlembed.owl.query import parse
from owlembed.owl.render import HOLE, manchester
from owlembed.owl.writer import label_axioms, ontology_text
from owlembed.runtime import paused_gc, write_text

StrPath = str | os.PathLike[str]
_KEPT = (
    "axioms",
    "entities",
    "normalization",
    "reasoner",
    "eligible",
    "fingerprint",
    "own_classes",
    "constraints",
    "_violation",
)
NEVER_IN_TAXON, IN_TAXON = OBO + "RO_0002161", OBO + "RO_0002162"


@dataclass(eq=False, repr=False)
class Ontology:
    documents: list[Document]
    """The file that was opened, then its imports."""
    catalog: dict[str, Path] = field(default_factory=dict)
    """The catalog's entries, and where each import was found."""
    cache: Entry | None = None

    def __repr__(self) -> str:
        return f"<Ontology {self.path}: {len(self.axioms):,} logical axioms>"

    @property
    def path(self) -> Path:
        return self.documents[0].path

    @property
    def stem(self) -> str:
        """The file's name without `.gz` and its suffix."""
        return Path(self.path.name.removesuffix(".gz")).stem

    @cached_property
    def axioms(self) -> set[Compound]:
        """The logical axioms of all files, without annotations."""
        return set().union(*(document.axioms for document in self.documents))

    @cached_property
    def entities(self) -> Entities:
        return {kind: set().union(*(d.entities[kind] for d in self.documents)) for kind in no_entities()}

    @cached_property
    def names(self) -> Names:
        return Names(self.documents, self.entities, self.axioms)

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
        """A hash of all that a model learns from. It ignores syntax, order and comments."""
        names, terms = self.names, sorted(self.entities["C"] | self.entities["I"])
        texts = [
            (iri, names.labels.get(iri), names.synonyms.get(iri), iri in names.obsolete) for iri in terms
        ]
        content = self.forms.fingerprint(), [text for text in texts if any(text[1:])]
        marks = sorted((functional(axiom), sorted(roles)) for axiom, roles in self.strengthened.items())
        return hashlib.sha256(repr((*content, *marks, *sorted(self.exempt))).encode()).hexdigest()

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

    def keep(self) -> Entry | None:
        """Classify, and store the results so that the next `load` of the same content is quick."""

        def worked_out() -> Ontology:
            with self.constrained():
                pass  # their expressions stay named
            documents = [replace(d, annotations=cast(Any, Packed(d.annotations))) for d in self.documents]
            copy = Ontology(documents, self.catalog)
            vars(copy).update(
                {name: getattr(self, name) for name in _KEPT}, names=self.names.over(copy.documents)
            )
            return copy

        if self.cache and not self.cache.started:
            files = {self.cache.source: self.documents[0]} | {d.path: d for d in self.documents[1:]}
            folders = {path.parent for path, d in files.items() if d.imports and len(files) > 1}
            with paused_gc():
                self.cache.start(list(files), sorted(folders), worked_out)
        return self.cache if self.cache and self.cache.started else None

    def with_axioms(self, axioms: set[Compound], entities: Entities | None = None) -> "Ontology":
        """A copy with other logical axioms over the same names."""
        copy = Ontology(
            [replace(self.documents[0], axioms=axioms, entities=entities or self.entities)], self.catalog
        )
        copy.names = self.names
        return copy

    def source_of(self, item: Term) -> Path | None:
        """The file that states an axiom, or that a term belongs to."""
        if not isinstance(item, str):
            return next((d.path for d in self.documents if item in d.axioms), None)
        using = [d for d in self.documents if any(item in iris for iris in d.entities.values())]
        homes = [document for document in using[1:] if item not in self.own_classes]
        return next((document.path for document in (*homes, *using)), None)

    @cached_property
    def own_classes(self) -> set[str]:
        """The classes that the ontology maintains, as against those that it imports or merges in."""
        root, classes = self.documents[0], self.entities["C"]
        if obo := re.match(re.escape(OBO) + "([A-Za-z0-9]+)", root.iri or ""):
            prefix = f"{OBO}{obo[1]}_".lower()
            if own := {iri for iri in classes if iri.lower().startswith(prefix)}:
                return own
        imported = set().union(*(document.entities["C"] for document in self.documents[1:]))
        labelled = {subject for subject, _ in root.annotations.get(LABEL, ())}
        namespaces = tuple((root.iri or "?").rstrip("#/") + separator for separator in "#/")
        own = {
            c for c in root.entities["C"] if c not in imported or c in labelled or c.startswith(namespaces)
        }
        return own or classes

    @cached_property
    def eligible(self) -> NDArray[np.bool_]:
        """Which concepts may appear in a suggestion: named, live and satisfiable classes."""
        obsolete, above = self.names.obsolete, self.reasoner.above
        live = [c not in obsolete and BOTTOM not in above[i] for i, c in enumerate(self.forms.concepts)]
        return self.forms.named & np.array(live)

    @cached_property
    def constraints(self) -> list[Compound]:
        """The axioms that OBO's `never in taxon` annotations stand for."""
        pairs = {(c, taxon) for c, taxon in self.names.annotations(NEVER_IN_TAXON) if isinstance(taxon, str)}
        return [make("DisjointClasses", [c, (SOME, IN_TAXON, taxon)]) for c, taxon in sorted(pairs)]

    @cached_property
    def _violation(self) -> list[Compound]:
        """The constraints as one axiom, which takes one link to assume however many they are."""
        cases = [sub for axiom in self.constraints for sub, _ in inclusions(axiom) or ()]
        return [(SUBCLASS, (OR, *cases), NOTHING)] if cases else []

    @cached_property
    def _limits(self) -> Limits:
        return Limits(self.reasoner, (loss.axiom for loss in self.normalization.losses))

    @contextmanager
    def constrained(self) -> Iterator[Callable[..., Verdict]]:
        """The reasoner's `what_if` with the constraints assumed. Yields a `judge` that heeds the limits."""
        judge = partial(self.reasoner.judge, broken=self._limits.broken)  # their names must outlast the block
        with self.reasoner.what_if(self._violation):
            yield judge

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
        return axiom in self.axioms or self.reasoner.entails(axiom)

    def check(self, axiom: str | Compound) -> Verdict:
        """What adding the axiom would do: `entailed`, `new`, `incoherent` or `equivalence`."""
        axiom = self.parse_axiom(axiom)
        if self.entails(axiom):
            return "entailed"
        with self.constrained() if inclusions(axiom) else nullcontext(self.reasoner.judge) as judge:
            verdict = judge(axiom)
        return "new" if verdict == "entailed" else verdict

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.axioms)

    def explain(self, axiom: str | Compound = INCONSISTENCY) -> list[Compound] | None:
        """A minimal set of the source's axioms that entails `axiom`; None if it is not entailed."""
        axiom = self.parse_axiom(axiom)
        with paused_gc():
            return self._explainer.explain(axiom) if self.entails(axiom) else None

    def why_unsatisfiable(self, most: int) -> list[tuple[str, list[Compound]]]:
        """Some unsatisfiable classes with the reason for each; those with the fewest subsumers first."""
        above, ids = self.reasoner.above, self.forms.concept_ids
        classes = sorted(self.reasoner.unsatisfiable(), key=lambda iri: len(above[ids[iri]]))[:most]
        return [(iri, self.explain((SUBCLASS, iri, NOTHING)) or []) for iri in classes]

    def output_path(self, path: StrPath) -> Path:
        """Refuse to write over the ontology or one of its imports."""
        path = Path(path)
        if path.exists() and any(path.samefile(d.path) for d in self.documents if d.path.exists()):
            raise UsageError(f"{path} is the ontology or one of its imports; choose another output")
        return path

    def write_normal_forms(self, path: StrPath) -> None:
        """Write the normal forms, with labels and obsolescence, in functional syntax."""
        forms, entities = self.forms, no_entities()
        entities["C"] = {concept for concept in forms.concepts if isinstance(concept, str)}
        entities["P"], entities["I"] = set(forms.roles), self.entities["I"]
        true = literal("true", datatype="http://www.w3.org/2001/XMLSchema#boolean")
        obsolete = sorted(self.names.obsolete & set().union(*entities.values()))
        axioms = [*label_axioms(entities, self.names), *forms.axioms()]
        axioms += [("AnnotationAssertion", DEPRECATED, iri, true) for iri in obsolete]
        iri = f"urn:owlembed:normalized:{forms.fingerprint()[:16]}"
        write_text(self.output_path(path), ontology_text(iri, entities, axioms))


def related(first: Set[Term], second: Set[Term]) -> bool:
    """Whether two sets of terms may be those of two versions of one ontology."""
    return 2 * len(first & second) >= min(len(first), len(second))


def load(
    path: StrPath, *, catalog: StrPath | None = None, ignore_imports: bool = False, whole: bool = False
) -> Ontology:
    """Read an ontology in any syntax, gzipped or not, with its imports. Never uses the network.

    `whole` also keeps every annotation, which spares `enhance` and `forget` a second reading when they write.
    """
    path = Path(path)

    def mapped(root: Document) -> dict[str, tuple[Path, bool]]:
        beside = path.parent / CATALOG
        wanted = catalog or (root.imports and not ignore_imports and beside.is_file())
        entries = read_catalog(Path(catalog or beside)) if wanted else {}
        return {iri: (file, file.is_file()) for iri, file in entries.items()}

    entry = Entry(path, ignore_imports)
    if not whole and (ontology := entry.open()) and entry.settings == mapped(ontology.documents[0]):
        ontology.cache, ontology.documents[0].path = entry, path
        return ontology
    entry = Entry(path, ignore_imports)
    with paused_gc():
        root = read_document(path, whole=whole)
        entry.settings = entries = mapped(root)
        importer = Importer(root, {iri: file for iri, (file, _) in entries.items()})
        documents = [root] if ignore_imports else importer.follow()
        finish(documents)
    return Ontology(documents, importer.catalog | importer.resolved, None if whole else entry)
