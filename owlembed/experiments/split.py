"""An ontology to train on, with validation and test axioms that it does not state."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from owlembed.logic.terms import THING, Compound, substitute
from owlembed.ontology.axiom_list import read_axioms
from owlembed.ontology.ontology import Ontology
from owlembed.owl.writer import signature
from owlembed.support.progress import SILENT, Progress

_PLAIN_THING = "urn:owlembed:split:Thing"


class Split(NamedTuple):
    ontology: Ontology
    test: list[Compound]
    valid: list[Compound]

    def with_all_names(self, rank_thing: bool = False) -> "Split":
        """Names that only the held-out parts use become untrained candidates, as in the published protocols.

        With `rank_thing`, owl:Thing is a class like any other: learnt, ranked and asked for.
        """

        def renamed(axioms: Iterable[Compound]) -> list[Compound]:
            return [substitute(axiom, {THING: _PLAIN_THING}) if rank_thing else axiom for axiom in axioms]

        stated, test, valid = map(renamed, (self.ontology.axioms, self.test, self.valid))
        used = signature([*test, *valid, *(stated if rank_thing else ())])
        entities = {kind: iris | used[kind] for kind, iris in self.ontology.entities.items()}
        if entities == self.ontology.entities:
            return self
        return Split(self.ontology.with_axioms(set(stated), entities), test, valid)


def read_split(
    ontology: Ontology, test: Path, valid: Path | None = None, progress: Progress = SILENT
) -> Split:
    """With no `valid`, the file beside `test` that has `valid` in place of `test` in its name serves."""
    beside = test.with_name(test.name.replace("test", "valid"))
    axioms = read_axioms(test, ontology)
    if valid := valid or (beside if beside != test and beside.is_file() else None):
        progress.note(f"filtered ranks also leave out the answers in {valid}")
    return Split(ontology, axioms, read_axioms(valid, ontology) if valid else [])
