"""The annotation properties by which ontologies name, define and retire their terms."""

import re
from collections.abc import Iterable

from owlembed.owl.document import COMMENT, DEFINITION, LABEL, OBO, OIO, REPLACED_BY

SKOS = "http://www.w3.org/2004/02/skos/core#"
DC, DCTERMS = "http://purl.org/dc/elements/1.1/", "http://purl.org/dc/terms/"
NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"

LABELS = (LABEL, SKOS + "prefLabel")
SYNONYMS = {
    "exact": (OIO + "hasExactSynonym", SKOS + "altLabel", OBO + "IAO_0000118"),
    "narrow": (OIO + "hasNarrowSynonym",),
    "broad": (OIO + "hasBroadSynonym",),
    "related": (OIO + "hasRelatedSynonym", OIO + "hasSynonym"),
}
ELUCIDATION = OBO + "IAO_0000600"
DEFINITIONS = (DEFINITION, SKOS + "definition", OIO + "hasDefinition", NCIT + "P97", ELUCIDATION)
DESCRIPTIONS = (
    DCTERMS + "description",
    DC + "description",
    "https://schema.org/description",
    "http://schema.org/description",
    COMMENT,
)
"""These stand in for a definition where a term has none."""
TEXT_PROPERTIES = {*LABELS, *DEFINITIONS, *SYNONYMS["exact"], *DESCRIPTIONS[:2], COMMENT}
CONSIDER, OBSOLESCENCE_REASON = OIO + "consider", OBO + "IAO_0000231"
SUCCESSORS = (REPLACED_BY, OIO + "replacedBy")

# Many ontologies coin a property of their own. It is known by its label or by the last part of its IRI,
# in lower case and without spaces.
DEFINITION_NAME = re.compile(r"(has)?(text|textual|naturallanguage)?(definition|elucidation)")
SUCCESSOR_NAME = re.compile(r"(is|term)?(super[sc]eded|replaced)by")
PREDECESSOR_NAME = re.compile(r"replaces|super[sc]edes")
RETIRED_FLAG_NAME = re.compile(r"(is)?(deprecated|obsolete|retired)")
STATUS_NAME = re.compile(r"(has)?(term|concept)?status")
RETIRED_STATUS = re.compile(r"(archaic|deprecated|obsolete|retired|super[sc]eded|withdrawn)(concept)?")


def short_name(iri: str) -> str:
    """What follows the last `#` or `/` of an IRI."""
    tail = iri.rstrip("#/")
    name = tail.rpartition("/")[2].rpartition("#")[2]
    return (name.rpartition(":")[2] if name == tail else name).replace("%20", " ")


def is_named(pattern: re.Pattern[str], names: Iterable[str]) -> bool:
    return any(pattern.fullmatch(re.sub(r"[\W_]", "", name).lower()) for name in names)
