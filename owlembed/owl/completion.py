"""Completes the documents of an import closure, once all of them are read."""

from collections.abc import Iterable
from itertools import chain

from owlembed.logic.terms import Compound, names_in, substitute
from owlembed.owl.document import Document, no_entities


def finish(documents: list[Document]) -> None:
    """Complete the documents, now that the declarations of all of them are known."""
    declared = {kind: set().union(*(d.entities[kind] for d in documents)) for kind in no_entities()}
    for number, document in enumerate(documents):
        if document.finish:
            document.finish(declared)
            document.finish = None
        _name_in_statements(document, number, _name_anonymous(document, number))
        iris = [document.iri or "", *chain.from_iterable(document.entities.values())]
        if _is_malformed("".join(iris)):
            iri = next(filter(_is_malformed, iris))
            raise document.error(f"the IRI {iri[:200]!r} holds a character that no IRI may")


def _is_malformed(iri: str) -> bool:
    return "<" in iri or ">" in iri or not iri.isprintable()


def _numbered(anonymous: set[str], statements: Iterable[Compound], stem: str) -> dict[str, str]:
    mentions: dict[str, list[str]] = {name: [] for name in anonymous}
    for statement in statements:
        present = anonymous.intersection(names_in(statement))
        for name in present:
            masks = dict.fromkeys(present, "_:other") | {name: "_:this"}
            mentions[name].append(repr(substitute(statement, masks)))
    ordered = sorted(anonymous, key=lambda name: sorted(mentions[name]))
    return {name: f"{stem}{i}" for i, name in enumerate(ordered)}


def _name_in_statements(document: Document, number: int, names: dict[str, str]) -> None:
    """The same for the statements of a whole document, where annotations may have further ones."""
    terms = [("Noted", statement, *notes) for statement, notes in document.statements]
    if anonymous := {name for term in terms for name in names_in(term) if name.startswith("_:")}:
        names = names | _numbered(anonymous - names.keys(), terms, f"_:note{number}-")
        document.statements = [(term[1], term[2:]) for term in (substitute(t, names) for t in terms)]


def _name_anonymous(document: Document, number: int) -> dict[str, str]:
    """Keep each file's anonymous individuals apart, and number them the same way in every run."""
    anonymous = {name for name in document.entities["I"] if name.startswith("_:")}
    if not anonymous:
        return {}
    affected = [axiom for axiom in document.axioms if anonymous.intersection(names_in(axiom))]
    names = _numbered(anonymous, affected, f"_:file{number}-")
    document.axioms.difference_update(affected)
    document.axioms.update(substitute(axiom, names) for axiom in affected)
    noted = document.axiom_annotations
    noted.update({substitute(axiom, names): noted.pop(axiom) for axiom in affected if axiom in noted})
    document.entities["I"] = (document.entities["I"] - anonymous) | set(names.values())
    return names
