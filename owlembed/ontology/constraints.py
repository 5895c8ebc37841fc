"""What curators rule out through annotations: taxon constraints and excluded parents."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from owlembed.logic.terms import SOME, SUBCLASS, VALUE, Compound, digest, make
from owlembed.owl.document import OBO, Document
from owlembed.owl.names import Names, short_name

IN_TAXON, ONLY_IN_TAXON, PART_OF = OBO + "RO_0002162", OBO + "RO_0002160", OBO + "BFO_0000050"
WITNESS = "urn:owlembed:witness:"
"""How the IRI of a class starts that exists only to stay satisfiable."""

_NEVER, _PRESENT, _EXCLUDED = "never_in_taxon", "present_in_taxon", "excluded_subclassof"
_MEANINGS = {OBO + "RO_0002161": _NEVER, OBO + "RO_0002175": _PRESENT}


class Constraints(NamedTuple):
    axioms: list[Compound]
    """What `never in taxon` and `present in taxon` stand for."""
    excluded_parents: list[tuple[str, str]]
    """(class, parent) for each parent that the curators have refused."""


def _meaning(prop: str, names: Names) -> str | None:
    """Ontologies mint these properties in their own namespaces, so the name decides."""
    if prop in _MEANINGS:
        return _MEANINGS[prop]
    spellings = {text.lower().replace(" ", "_") for text in (short_name(prop), names.label(prop))}
    return next(iter(spellings & {_NEVER, _PRESENT, _EXCLUDED}), None)


def _pairs(
    documents: list[Document], axioms: Collection[Compound], names: Names
) -> dict[str, set[tuple[str, str]]]:
    """(class, other class) for each meaning."""
    pairs: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for prop in {prop for document in documents for prop in document.annotations}:
        if meaning := _meaning(prop, names):
            for subject, value in names.annotations(prop):
                others = [value] if isinstance(value, str) else names.matches(value[1], "C")[:1]
                pairs[meaning].update((subject, other) for other in others)
    # An OBO file that lacks the property's stanza gives a restriction in place of an annotation.
    roles = {role for document in documents for role in document.entities["P"]}
    meanings = {role: meaning for role in roles if (meaning := _meaning(role, names))}
    for axiom in axioms if meanings else ():
        match axiom:
            case "SubClassOf", str(subject), (head, role, str(other)) if (
                head in (SOME, VALUE) and role in meanings
            ):
                pairs[meanings[role]].add((subject, other))
    return pairs


def read_constraints(documents: list[Document], axioms: Collection[Compound], names: Names) -> Constraints:
    pairs = _pairs(documents, axioms, names)
    found: list[Compound] = []
    for cls, taxon in sorted(pairs[_NEVER]):
        in_taxon = (SOME, IN_TAXON, taxon)
        found.append(make("DisjointClasses", [cls, in_taxon]))
        found.append(make("DisjointClasses", [(SOME, PART_OF, cls), in_taxon]))
    for cls, taxon in sorted(pairs[_PRESENT]):
        witness = WITNESS + digest((SOME, cls, taxon))
        found += [(SUBCLASS, witness, cls), (SUBCLASS, witness, (SOME, IN_TAXON, taxon))]
    if found:  # as the Relation Ontology says, whose import may have been left out
        found.append(("SubObjectPropertyOf", ONLY_IN_TAXON, IN_TAXON))
        found.append(("TransitiveObjectProperty", PART_OF))
    return Constraints(found, sorted(pairs[_EXCLUDED]))
