"""The library's `forget`: chooses the names, removes them, and writes the result."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from owlembed.logic.normalize import Loss
from owlembed.logic.terms import HELPER, Compound, functional, literal
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ASSERTION, LABEL
from owlembed.owl.rewrite import read_contents
from owlembed.owl.saving import save
from owlembed.owl.writer import signature
from owlembed.support.errors import UsageError
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress
from owlembed.transform.forgetting.approximate import without_helpers
from owlembed.transform.forgetting.interpolate import BUDGET, interpolate
from owlembed.transform.forgetting.ledger import Helper
from owlembed.transform.forgetting.scrub import Scrubber
from owlembed.transform.forgetting.selection import all_but, at_random, named


@dataclass(frozen=True, repr=False)
class Forgetting:
    source: Ontology
    forgotten: list[str]
    untouched: set[Compound]
    """The stated axioms that name nothing forgotten."""
    added: list[Compound]
    """What takes the place of the others."""
    helpers: list[Helper]
    """The new names that keep the result exact."""
    cut: list[Helper]
    """With `helpers=False`, those that were left out."""
    losses: list[Loss]
    """The stated axioms of which some consequence over the kept names may be missing."""

    def __repr__(self) -> str:
        return f"<Forgetting of {len(self.forgotten):,} names: {len(self.added):,} new axioms>"

    @property
    def exact(self) -> bool:
        """Whether the result has every EL consequence of the source's EL++ part over the kept names."""
        return not (self.losses or self.cut)

    @cached_property
    def ontology(self) -> Ontology:
        """The result, to reason or train with."""
        new, gone = signature(self.added), set(self.forgotten)
        entities = {kind: (iris - gone) | new[kind] for kind, iris in self.source.entities.items()}
        return self.source.with_axioms(self.untouched.union(self.added), entities)

    def write(
        self, path: StrPath, progress: Progress = SILENT, *, format: str | None = None
    ) -> list[Compound]:
        """Write the syntax that `format` names, or else the path's suffix.

        Returns the annotations that were left out for naming something forgotten.
        """
        path = self.source.output_path(path)
        contents = read_contents(self.source.documents, self.ontology.axioms, progress)
        scrubber = Scrubber(
            set(self.forgotten), set().union(*self.ontology.entities.values()), self.source.names
        )
        scrubber.scrub(contents)
        for helper in self.helpers:
            contents.entities["C" if helper.kind == "class" else "P"].add(helper.iri)
            label = literal("helper " + helper.iri.removeprefix(HELPER))
            contents.statements.append(((ASSERTION, LABEL, helper.iri, label), ()))
        contents.version = None
        save(contents.draft(), path, format, progress)
        return sorted(scrubber.removed, key=functional)


def forget(
    ontology: Ontology,
    terms: Iterable[str] | None = None,
    *,
    keep: Iterable[str] | None = None,
    random: int | None = None,
    seed: int = 0,
    budget: int = BUDGET,
    helpers: bool = True,
) -> Forgetting:
    """Forget these `terms`, or all classes and properties but those to `keep`, or `random` classes.

    A term is a label, a CURIE or an IRI. An expression that would turn into more than `budget` others
    stays as a helper. With `helpers=False` the result has no new names, and may say less.
    """
    if budget < 1:
        raise UsageError("the budget must be at least 1")
    match [[choice] if isinstance(choice, str) else choice for choice in (terms, keep)], random:
        case [None, None], int(count):
            forgotten = at_random(count, seed, ontology)
        case [None, Iterable() as chosen], None:
            forgotten = all_but(chosen, ontology)
        case [Iterable() as chosen, None], None:
            forgotten = named(chosen, ontology)
        case _:
            raise UsageError("give one of: terms to forget, terms to keep, or a number of random classes")
    classes = ontology.entities["C"]
    found = interpolate(ontology.axioms, classes, forgotten, budget)
    found = found if helpers else without_helpers(found, classes)
    kept, cut = (found.helpers, []) if helpers else ([], found.helpers)
    return Forgetting(ontology, sorted(forgotten), found.untouched, found.added, kept, cut, found.losses)
