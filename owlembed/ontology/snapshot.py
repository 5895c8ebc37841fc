"""Stores a classified ontology in the cache, so that the next `load` of the same content is quick."""

from dataclasses import replace
from typing import Any, cast

from owlembed.ontology.ontology import Ontology
from owlembed.support.cache import Entry, Packed
from owlembed.support.process import paused_gc


def _worked_out(ontology: Ontology) -> Ontology:
    """A copy with all that a query needs at hand. Annotations are unpacked only when they are asked for."""
    documents = [replace(d, annotations=cast(Any, Packed(d.annotations))) for d in ontology.documents]
    copy = Ontology(documents, ontology.catalog, ontology.options)
    copy.axioms = ontology.axioms
    copy.entities = ontology.entities
    copy.names = ontology.names.over(documents)
    copy.normalization = ontology.normalization
    copy.reasoner = ontology.reasoner
    copy.constraints = ontology.constraints
    copy.restated = ontology.restated
    copy.eligible = ontology.eligible
    copy.fingerprint = ontology.fingerprint
    copy.own_terms = ontology.own_terms
    return copy


def store_snapshot(ontology: Ontology) -> Entry | None:
    """The ontology's cache entry; None if the cache is off, or the ontology too small to need one."""
    entry = ontology.cache
    if entry and not entry.started:
        files = {entry.source: ontology.documents[0]} | {d.path: d for d in ontology.documents[1:]}
        folders = {path.parent for path, d in files.items() if d.imports and len(files) > 1}
        with paused_gc():
            entry.start(list(files), sorted(folders), lambda: _worked_out(ontology))
    return entry if entry and entry.started else None
