"""Which terms are obsolete, and what replaces them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Set

from owlembed.logic.terms import OWL, RDFS, SUBCLASS, Compound, Term
from owlembed.owl.document import DEPRECATED
from owlembed.owl.texts import Texts
from owlembed.owl.vocabulary import (
    OBSOLESCENCE_REASON,
    PREDECESSOR_NAME,
    RETIRED_FLAG_NAME,
    RETIRED_STATUS,
    STATUS_NAME,
    SUCCESSOR_NAME,
    SUCCESSORS,
    is_named,
    short_name,
)

_RETIRED_LABEL = re.compile(
    r"obsolete[ _:]|(deprecated|retired):|.*[(\[](obsolete|deprecated|retired)[)\]]$", re.IGNORECASE
)
_BINS = ("#ObsoleteClass", "/ObsoleteClass", OWL + "DeprecatedClass", "#Retired_Concept")
# schema.org moves a retired term to its attic.
_HOMES = (RDFS + "isDefinedBy", "https://schema.org/isPartOf", "http://schema.org/isPartOf")
_ATTICS = ("https://attic.schema.org", "http://attic.schema.org")


def _is_true(value: Term) -> bool:
    return not isinstance(value, str) and value[1].strip().lower() in ("true", "1")


def successor_links(
    texts: Texts, terms: Set[str], properties: Set[str], axioms: Collection[Compound]
) -> Iterator[tuple[str, Term]]:
    """Pairs of a retired term and its successor, which is an IRI or a literal.

    `terms` are the classes and properties. For an individual, being superseded is a fact like any other.
    """
    yield from texts.annotations(*SUCCESSORS)
    links = list(texts.annotations(*texts.properties_named(SUCCESSOR_NAME)))
    replacing = texts.annotations(*texts.properties_named(PREDECESSOR_NAME))
    links += [(old, new) for new, old in replacing if isinstance(old, str)]
    if punned := set(texts.properties_named(SUCCESSOR_NAME, properties)):
        links += [a[2:] for a in axioms if a[0] == "ObjectPropertyAssertion" and a[1] in punned]
    yield from ((old, new) for old, new in links if old in terms and old != new)


def marked_obsolete(texts: Texts, terms: Set[str]) -> set[str]:
    """The terms with a flag, a status or a label that retires them."""
    found = {iri for iri, value in texts.annotations(DEPRECATED) if _is_true(value)}
    found |= {iri for iri, _ in texts.annotations(OBSOLESCENCE_REASON)}
    found |= {iri for iri, labels in texts.labels.items() if _RETIRED_LABEL.match(labels[0])}
    flags = texts.annotations(*texts.properties_named(RETIRED_FLAG_NAME))
    found |= {iri for iri, value in flags if _is_true(value) and iri in terms}
    for iri, status in texts.annotations(*texts.properties_named(STATUS_NAME)):
        word = short_name(status) if isinstance(status, str) else status[1]
        if iri in terms and is_named(RETIRED_STATUS, [word]):
            found.add(iri)
    homes = texts.annotations(*_HOMES)
    return found | {iri for iri, home in homes if isinstance(home, str) and home.startswith(_ATTICS)}


def in_obsolete_bins(classes: Set[str], axioms: Collection[Compound]) -> set[str]:
    """The classes such as `ObsoleteClass`, with all that is stated to be under them."""
    pending = [iri for iri in classes if iri.endswith(_BINS)]
    found = set(pending)
    children = defaultdict(list)
    for axiom in axioms if pending else ():
        if axiom[0] == SUBCLASS and isinstance(axiom[1], str):
            children[axiom[2]].append(axiom[1])
    while pending:
        new = set(children[pending.pop()]) - found
        found |= new
        pending += new
    return found
