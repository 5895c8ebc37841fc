"""Which terms an ontology maintains, as against those that it imports or merges in."""

import re

from owlembed.ontology.options import ReadOptions
from owlembed.owl.document import LABEL, OBO, Document, Entities


def own_classes(documents: list[Document], entities: Entities, options: ReadOptions) -> set[str]:
    root, classes = documents[0], entities["C"]
    if obo := re.match(re.escape(OBO) + "([A-Za-z0-9]+)", root.iri or ""):
        prefix = f"{OBO}{obo[1]}_".lower()
        if own := {iri for iri in classes if iri.lower().startswith(prefix)}:
            return own
    imported = set().union(*(document.entities["C"] for document in documents[1:]))
    labelled = {subject for subject, _ in root.annotations.get(LABEL, ())}
    namespaces = tuple((root.iri or "?").rstrip("#/") + separator for separator in "#/")
    own = {c for c in root.entities["C"] if c not in imported or c in labelled or c.startswith(namespaces)}
    return own or classes
